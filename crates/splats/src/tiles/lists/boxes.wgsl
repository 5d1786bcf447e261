// Functions on a box of bins, which is four bytes: the first column and row, then the last. They need
// `BY_ROW`.

// A box whose last row and column come just before its first.
const EMPTY_BOX = 0x0101u;

// The first column, and the one after the last.
fn columns_of(box: u32) -> vec2u {
    return vec2u(box & 255u, ((box >> 16u) & 255u) + 1u);
}

fn rows_of(box: u32) -> vec2u {
    return columns_of(box >> 8u);
}

// The lines, which are rows or columns, that this pass lists a box in.
fn lines_of(box: u32) -> vec2u {
    return select(columns_of(box), rows_of(box), BY_ROW);
}

// The entries that a box needs: in bins, and in rows.
fn entries_of(box: u32) -> vec2u {
    let columns = columns_of(box);
    let rows = rows_of(box);
    return vec2u(columns.y - columns.x, 1u) * (rows.y - rows.x);
}
