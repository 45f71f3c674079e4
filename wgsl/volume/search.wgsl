// Searches a ray for one value: the greatest (a maximum intensity projection, or MIP), or the first that reaches a
// threshold (an isosurface).

// A level far below the table is raised to this, which looks the same and leaves room beneath it for gaps.
const LOWEST_LEVEL = -0.5;
// The level of a NaN sample, or of one that was skipped.
const NO_LEVEL = -2.0;

fn levels_on(ray: Ray, depths: vec4f) -> vec4f {
    let samples = samples_on(ray, depths);
    return select(vec4f(NO_LEVEL), max(samples.levels, vec4f(LOWEST_LEVEL)), samples.presences > vec4f(0.0));
}

// The state of the search for a ray's greatest level.
struct Maximum {
    level: f32,
    // The depth at which `level` was found.
    depth: f32,
    // The last two whole samples' levels.
    last_levels: vec2f,
    // The depth of a sample beside which a greater level may lie, which the next iteration refines; or `NO_PEAK`.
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

// Returns `found` after four more samples. Unless they refine a peak, each is tested once both its neighbours are
// known: a local maximum may have missed the true peak by as much as it rises above its lower neighbour.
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

// Maximum intensity projection: returns colour × opacity of the ray's greatest value.
fn project_maximum(ray: Ray) -> vec4f {
    const SAME = 0.5 / LAST_CELL;
    var depth = skip_empty_space(ray, floor(ray.start), -1.0);
    if depth >= ray.end + 1.0 || ray.start >= ray.end {
        return vec4f(0.0);
    }
    var found = Maximum(-1.5, depth, vec2f(NO_LEVEL), NO_PEAK);
    loop {
        var next_depth = depth;
        var next: Maximum;
        // As in `blend`, loop state is updated only after the exit test.
        loop {
            let is_refining = has(ADAPTIVE) && found.peak != NO_PEAK;
            let onward = select(depth + 4.0, depth, is_refining);
            let clear = empty_distance(ray, onward, found.level + SAME);
            let depths = select(depth + ZERO_TO_THREE, found.peak + 0.25 * (ZERO_TO_THREE - 1.5), is_refining);
            next = with_samples(found, levels_on(ray, depths), depths);
            let is_saturated = SKIPPING && next.level + SAME >= volume.ceiling;
            next_depth = select(onward, ray.end + 1.0, is_saturated);
            // The last sample is not tested yet, so keep sampling while it rises and could hide a new maximum.
            let is_rising =
                next.last_levels.y > next.last_levels.x && 2.0 * next.last_levels.y - min(next.last_levels.x, 0.0) > next.level;
            let is_settled = !has(ADAPTIVE) || is_saturated || (next.peak == NO_PEAK && !is_rising);
            if is_settled && (next_depth >= ray.end + 1.0 || clear > 0.0 || LOCKSTEP) {
                break;
            }
            depth = next_depth;
            found = next;
        }
        depth = skip_empty_space(ray, next_depth, next.level + SAME);
        found = Maximum(next.level, next.depth, select(next.last_levels, vec2f(NO_LEVEL), depth > next_depth), NO_PEAK);
        if depth >= ray.end + 1.0 {
            break;
        }
    }
    var greatest = found.level;
    if has(ADAPTIVE) {
        greatest = max(greatest, greatest_of(levels_on(ray, found.depth + 0.08 * (ZERO_TO_THREE - 1.5))));
    }
    let classified = classify_level(greatest);
    return vec4f(classified.rgb, 1.0) * select(0.0, classified.a, greatest > -1.5);
}

// The depth of the hit that `find_isosurface` last found.
var<private> isosurface_depth: f32;

// Shades the first point at the threshold or above. Where a ray starts inside, the cut face shows the values there.
fn find_isosurface(ray: Ray) -> vec4f {
    var depth = skip_empty_space(ray, floor(ray.start), -1.0);
    var is_hit = false;
    // Only the bricks that reach the threshold are sampled, so adaptive sampling subdivides every step in them.
    let stride = select(1.0, 0.25, has(ADAPTIVE));
    let offsets = ZERO_TO_THREE * stride - select(0.0, 0.375, has(ADAPTIVE));
    loop {
        let inside = levels_on(ray, depth + offsets) >= vec4f(volume.threshold);
        is_hit = any(inside);
        let first = select(select(select(offsets.w, offsets.z, inside.z), offsets.y, inside.y), offsets.x, inside.x);
        let next = skip_empty_space(ray, select(depth + 4.0 * stride, ray.end + 1.0, is_hit), -1.0);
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
        let inside = step(vec4f(volume.threshold), levels_on(ray, depth - (ZERO_TO_THREE + 1.0) * width));
        depth -= width * inside.x * (1.0 + inside.y * (1.0 + inside.z * (1.0 + inside.w)));
    }
    isosurface_depth = max(depth, ray.start);
    let hit = point_on(ray, depth);
    let sample = sample_at(hit);
    let is_cut = depth <= ray.start;
    var color = classify_level(select(volume.threshold, sample.level, is_cut)).rgb;
    if has(LIGHTING) {
        let normal = unit(world_from_gradient() * select(measure_gradient(hit), sample.gradient, has(GRADIENTS)));
        color = select(phong(PHONG, color, light_color, normal, -step_of(ray).xyz, direction_to_light(hit)), UNLIT * color, is_cut);
    }
    return vec4f(color, 1.0);
}
