// Joins the pieces of each list that was cut. The workgroup at the list's first cut does it.

fn partial(piece: u32, tile: vec2u, within: vec2u) -> Pixel {
    let index = partial_index(piece, tile, within);
    let stored = partial_colors[index];
    return Pixel(stored.rgb, stored.a, select(0.0, partial_depths[index], WRITES_DEPTH));
}

fn main(thread: Thread, group: Workgroup) {
    let segment = segment_length();
    let cut = cut_of(group.index);
    let list = list_at_cut(group.index, segment);
    if cut * segment >= list.end || cut * segment != first_cut(list, segment) {
        return;
    }
    var pixel = partial(params.cuts + cut, list.tile, thread.local_id.xy);
    for (var piece = cut; piece * segment < list.end && pixel.light > MIN_LIGHT; piece++) {
        let next = partial(piece, list.tile, thread.local_id.xy);
        pixel.color += pixel.light * next.color;
        pixel.z_sum += pixel.light * next.z_sum;
        pixel.light *= next.light;
    }
    write_pixel(list.tile * TILE + thread.local_id.xy, pixel);
}
