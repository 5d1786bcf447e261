// The plain vertex-to-triangle gather in Slang. gather.cu launches the CUDA that slangc makes of it.

float3 point(StructuredBuffer<float> positions, uint vertex) {
    return float3(positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
}

[shader("compute")]
[numthreads(256, 1, 1)]
void gather(
    uint3 thread : SV_DispatchThreadID,
    uniform StructuredBuffer<float> positions,
    uniform StructuredBuffer<uint> indices,
    uniform StructuredBuffer<uint> starts,
    uniform StructuredBuffer<uint> triangles,
    uniform RWStructuredBuffer<float> normals,
    uniform uint vertex_count
) {
    uint vertex = thread.x;
    if (vertex >= vertex_count) return;
    float3 sum = 0;
    for (uint at = starts[vertex], end = starts[vertex + 1]; at < end; at++) {
        uint first = 3 * triangles[at];
        float3 origin = point(positions, indices[first]);
        sum += cross(point(positions, indices[first + 1]) - origin, point(positions, indices[first + 2]) - origin);
    }
    float size = length(sum);
    float3 normal = size > 0 ? sum / size : sum;
    normals[3 * vertex] = normal.x;
    normals[3 * vertex + 1] = normal.y;
    normals[3 * vertex + 2] = normal.z;
}
