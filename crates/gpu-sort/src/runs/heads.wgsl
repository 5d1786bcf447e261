// For `compact.wgsl`: writes each of `keys` that differs from the one before it to `run_keys`, and its
// index to `offsets`.

fn key_(index: u32) -> u32 {
    let differs = any(vec2u(keys[index]) != vec2u(keys[max(index, 1u) - 1u]));
    return select(params.invalid_key, ~params.invalid_key, index == 0u || differs);
}

fn keep_(place: u32, index: u32, key: u32) {
    run_keys[place] = keys[index];
    offsets[place] = index;
}
