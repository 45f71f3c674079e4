// Finds the parts of each slab that hold anything visible and do not lie behind anything opaque.

// A bit for each tile in each slab, 32 slabs to a word.
@group(0) @binding(10) var<storage, read_write> marks: array<u32>;
// The x of each rectangle's six vertices, in tiles.
@group(0) @binding(11) var<storage, read_write> rectangles: array<u32>;

fn mark_index(column: u32, row: u32, slab: u32) -> u32 {
    return ((slab / 32u) * 2u * slabs.rows + row) * slabs.columns + column;
}

// Follows the beam through one tile, from front to back.
@compute @workgroup_size(GROUP_SIZE)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let tile = vec2u(thread_index(id) % slabs.columns, thread_index(id) / slabs.columns);
    // Mesa 22 compiles a shader anew, or crashes, when a loop's length depends on uniforms alone.
    let count = select(0u, slabs.count, tile.y < 2u * slabs.rows);
    load_uniforms();
    let ray = ray_through(slabs.low + (vec2f(tile) + 0.5) * slabs.tile);
    var optical_depth = 0.0;
    for (var first = 0u; first < count; first += 32u) {
        var bits = 0u;
        for (var bit = 0u; bit < min(32u, count - first); bit++) {
            let end = slabs.first + f32(first + bit + 1u) * SLAB_STEPS;
            // A box around all the samples of this tile in this slab.
            let center = ray.origin + ray.step * (end - 0.5 * SLAB_STEPS);
            let reach = beam_width(end, slabs.tile) + abs(ray.step) * 0.5 * (SLAB_STEPS + 1.0);
            let place = in_bricks(center);
            let beyond_brick = reach * volume.brick_scale - min(fract(place), 1.0 - fract(place));
            let needed = max(max(beyond_brick.x, beyond_brick.y), max(beyond_brick.z, 0.0)) + 1.0;
            let brick = round(brick_at(place) * 255.0);

            let touches_box = all(center + reach >= rays.low) && all(center - reach <= rays.high);
            bits |= u32(touches_box && brick.r < needed && exp2(-optical_depth) >= OPAQUE) << bit;
            let is_inside = all(center - reach >= rays.low) && all(center + reach <= rays.high);
            let counts = is_inside && brick.b >= needed && end - SLAB_STEPS >= rays.near;
            optical_depth += select(0.0, slabs.density * SLAB_STEPS, counts);
        }
        marks[mark_index(tile.x, tile.y, first)] = bits;
    }
}

fn write_rectangle(slot: u32, left: u32, right: u32) {
    rectangles[6u * slot] = left;
    rectangles[6u * slot + 1u] = left;
    rectangles[6u * slot + 2u] = right;
    rectangles[6u * slot + 3u] = right;
    rectangles[6u * slot + 4u] = left;
    rectangles[6u * slot + 5u] = right;
}

// Joins the marked tiles of two rows in one slab into runs. The last rectangle takes all the runs that are left.
@compute @workgroup_size(GROUP_SIZE)
fn join(@builtin(global_invocation_id) id: vec3u) {
    let strip = thread_index(id);
    let columns = select(0u, slabs.columns, strip < slabs.count * slabs.rows);
    if columns == 0u {
        return;
    }
    let slab = slabs.count - 1u - strip / slabs.rows;
    let row = 2u * (strip % slabs.rows);
    var lefts = vec3u(0u);
    var rights = vec3u(0u);
    var runs = 0u;
    var was_marked = false;
    for (var column = 0u; column < columns; column++) {
        let bits = marks[mark_index(column, row, slab)] | marks[mark_index(column, row + 1u, slab)];
        let is_marked = ((bits >> (slab % 32u)) & 1u) != 0u;
        let starts = is_marked && !was_marked && runs < RECTANGLES;
        runs += u32(starts);
        let is_current = vec3u(1u, 2u, 3u) == vec3u(runs);
        lefts = select(lefts, vec3u(column), is_current & vec3(starts));
        rights = select(rights, vec3u(column + 1u), is_current & vec3(is_marked));
        was_marked = is_marked;
    }
    write_rectangle(RECTANGLES * strip, lefts.x, rights.x);
    write_rectangle(RECTANGLES * strip + 1u, lefts.y, rights.y);
    write_rectangle(RECTANGLES * strip + 2u, lefts.z, rights.z);
}
