// The plain vertex-to-triangle gather in OpenCL C. gather_opencl.py launches it.

kernel void gather(global const float *restrict positions, global const uint *restrict indices,
                   global const uint *restrict starts, global const uint *restrict triangles,
                   global float *restrict normals, uint vertex_count) {
    uint vertex = get_global_id(0);
    if (vertex >= vertex_count) return;
    float3 sum = 0.0f;
    for (uint at = starts[vertex], end = starts[vertex + 1]; at < end; at++) {
        uint3 corners = vload3(triangles[at], indices);
        float3 origin = vload3(corners.x, positions);
        sum += cross(vload3(corners.y, positions) - origin, vload3(corners.z, positions) - origin);
    }
    float size = sqrt(dot(sum, sum));
    vstore3(size > 0.0f ? sum / size : sum, vertex, normals);
}
