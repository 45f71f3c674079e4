// Searches a ray for one value: the greatest, or the first that reaches a threshold.

// A level far below the table is raised to this, which looks the same and leaves room beneath it for gaps.
const LOWEST_LEVEL = -0.5;
// Of a gap, or of a sample that was skipped.
const NO_LEVEL = -2.0;

fn levels_on(ray: Ray, depths: vec4f) -> vec4f {
    let samples = samples_on(ray, depths);
    return select(vec4f(NO_LEVEL), max(samples.levels, vec4f(LOWEST_LEVEL)), samples.presences > vec4f(0.0));
}

// How far the search for a ray's maximum has come.
struct Maximum {
    level: f32,
    // Where that level is.
    depth: f32,
    // The last two whole samples' levels.
    last_levels: vec2f,
    // The depth of a sample beside which a greater level may lie, which the next turn looks for; or `NO_PEAK`.
    peak: f32,
}

const NO_PEAK = -1e6;

fn greatest_of(values: vec4f) -> f32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

// The entry of `depths` for the greatest of `values`.
fn where_greatest(values: vec4f, depths: vec4f) -> f32 {
    return greatest_of(select(vec4f(NO_PEAK), depths, values == vec4f(greatest_of(values))));
}

// `found`, after four more samples. Unless they refine a peak, each is judged once both its neighbours are known: one
// that is above both may have missed its peak by as much as it rises.
fn with_samples(found: Maximum, levels: vec4f, depths: vec4f) -> Maximum {
    var next = Maximum(max(found.level, greatest_of(levels)), found.depth, found.last_levels, NO_PEAK);
    next.depth = select(found.depth, where_greatest(levels, depths), next.level > found.level);
    if has(ADAPTIVE) && found.peak == NO_PEAK {
        let before = vec4f(found.last_levels, levels.xy);
        let judged = vec4f(found.last_levels.y, levels.xyz);
        let lower = max(min(before, levels), vec4f(LOWEST_LEVEL));
        let bounds = select(vec4f(NO_LEVEL), 2.0 * judged - lower, judged >= max(before, levels));
        next.peak = select(NO_PEAK, where_greatest(bounds, depths - 1.0), greatest_of(bounds) > next.level + 0.03);
        next.last_levels = levels.zw;
    }
    return next;
}

// Colour × opacity of the greatest value.
fn project_maximum(ray: Ray) -> vec4f {
    const SAME = 0.5 / LAST_CELL;
    var depth = skip(ray, floor(ray.start), -1.0);
    if depth >= ray.end + 1.0 || ray.start >= ray.end {
        return vec4f(0.0);
    }
    var found = Maximum(-1.5, depth, vec2f(NO_LEVEL), NO_PEAK);
    loop {
        var next_depth = depth;
        var next: Maximum;
        // As in `blend`, nothing is carried on before the exit.
        loop {
            let is_refining = has(ADAPTIVE) && found.peak != NO_PEAK;
            let onward = select(depth + 4.0, depth, is_refining);
            let clear = clearance(ray, onward, found.level + SAME);
            let depths = select(depth + FOUR, found.peak + 0.25 * (FOUR - 1.5), is_refining);
            next = with_samples(found, levels_on(ray, depths), depths);
            let is_topped = SKIPPING && next.level + SAME >= medium.ceiling;
            next_depth = select(onward, ray.end + 1.0, is_topped);
            // The last sample is not judged yet, so the ray goes on while that one rises and could hide a new maximum.
            let is_rising = next.last_levels.y > next.last_levels.x && 2.0 * next.last_levels.y - min(next.last_levels.x, 0.0) > next.level;
            let is_settled = !has(ADAPTIVE) || is_topped || (next.peak == NO_PEAK && !is_rising);
            if is_settled && (next_depth >= ray.end + 1.0 || clear > 0.0 || LOCKSTEP) {
                break;
            }
            depth = next_depth;
            found = next;
        }
        depth = skip(ray, next_depth, next.level + SAME);
        found = Maximum(next.level, next.depth, select(next.last_levels, vec2f(NO_LEVEL), depth > next_depth), NO_PEAK);
        if depth >= ray.end + 1.0 {
            break;
        }
    }
    var greatest = found.level;
    if has(ADAPTIVE) {
        greatest = max(greatest, greatest_of(levels_on(ray, found.depth + 0.08 * (FOUR - 1.5))));
    }
    let matter = classify_level(greatest);
    return vec4f(matter.rgb, 1.0) * select(0.0, matter.a, greatest > -1.5);
}

// Where `find_isosurface` found it.
var<private> isosurface_depth: f32;

// The first point at the threshold or above. Where a ray starts inside, the cut face shows the values there.
fn find_isosurface(ray: Ray) -> vec4f {
    var depth = skip(ray, floor(ray.start), -1.0);
    var is_hit = false;
    // Only the bricks that reach the threshold are sampled, so adaptive sampling subdivides every step in them.
    let stride = select(1.0, 0.25, has(ADAPTIVE));
    let offsets = FOUR * stride - select(0.0, 0.375, has(ADAPTIVE));
    loop {
        let inside = levels_on(ray, depth + offsets) >= vec4f(medium.threshold);
        is_hit = any(inside);
        let first = select(select(select(offsets.w, offsets.z, inside.z), offsets.y, inside.y), offsets.x, inside.x);
        let next = skip(ray, select(depth + 4.0 * stride, ray.end + 1.0, is_hit), -1.0);
        depth = select(next, depth + first, is_hit);
        if is_hit || depth >= ray.end + 1.0 {
            break;
        }
    }
    if !is_hit || ray.end <= ray.start {
        return vec4f(0.0);
    }
    // Each round narrows the crossing to a fifth.
    for (var width = 0.2; width > 0.01; width *= 0.2) {
        let inside = step(vec4f(medium.threshold), levels_on(ray, depth - (FOUR + 1.0) * width));
        depth -= width * inside.x * (1.0 + inside.y * (1.0 + inside.z * (1.0 + inside.w)));
    }
    isosurface_depth = max(depth, ray.start);
    let hit = point_on(ray, depth);
    let sample = sample_at(hit);
    let is_cut = depth <= ray.start;
    var color = classify_level(select(medium.threshold, sample.level, is_cut)).rgb;
    if has(LIGHTING) {
        let normal = unit(world_from_gradient() * select(measure_gradient(hit), sample.gradient, has(GRADIENTS)));
        color = select(phong(FINISH, color, light_color, normal, -step_of(ray).xyz, direction_to_light(hit)), UNLIT * color, is_cut);
    }
    return vec4f(color, 1.0);
}
