// Loads and stores that choose between the caller's buffers (`data_keys`, `data_values`) and the
// scratch (`scratch_keys`, `scratch_values`). Which holds a list depends on its remaining merge levels.

fn load_key(index: u32) -> Key {
    return data_keys[index];
}

fn load_key_from(scratch: bool, index: u32) -> Key {
    if scratch {
        return scratch_keys[index];
    }
    return data_keys[index];
}

fn load_value_from(scratch: bool, index: u32) -> u32 {
    if scratch {
        return load_scratch_value(index);
    }
    return load_value(index);
}

fn store_item(scratch: bool, index: u32, key: Key, value: u32) {
    if scratch {
        scratch_keys[index] = key;
        store_scratch_value(index, value);
    } else {
        data_keys[index] = key;
        store_value(index, value);
    }
}
