// Searches a ray for one value: the greatest, or the first that reaches a threshold.

// A level far below the table is raised to this, which looks the same and leaves room beneath it for gaps.
const LOWEST_LEVEL = -0.5;

fn levels_on(ray: Ray, depths: vec4f) -> vec4f {
    let samples = samples_on(ray, depths);
    return select(vec4f(-2.0), max(samples.levels, vec4f(LOWEST_LEVEL)), samples.presences > vec4f(0.0));
}

// The likeliest place of a ray's true maximum, which may lie between its samples.
struct Peak {
    // The level that it is estimated to reach, and the depth of the sample that is nearest to it.
    level: f32,
    depth: f32,
    // The last two samples' levels, and the last one's depth.
    last_levels: vec2f,
    last_depth: f32,
}

// `peak`, after the four samples from `depth` on. A sample is judged once both of its neighbours are known: where it
// is above both, the peak is taken for one with straight sides.
fn with_samples(peak: Peak, levels: vec4f, depth: f32) -> Peak {
    let before = vec4f(peak.last_levels, levels.xy);
    let judged = vec4f(peak.last_levels.y, levels.xyz);
    let is_top = (judged >= max(before, levels)) & (min(before, levels) >= vec4f(LOWEST_LEVEL));
    let estimates = judged + select(vec4f(0.0), 0.5 * abs(levels - before), is_top);
    let best = max(max(estimates.x, estimates.y), max(estimates.z, estimates.w));
    let at = select(select(select(depth + 2.0, depth + 1.0, estimates.z == best), depth, estimates.y == best), peak.last_depth, estimates.x == best);
    return Peak(max(peak.level, best), select(peak.depth, at, best > peak.level), levels.zw, depth + 3.0);
}

// The greatest level within half a step or so of `peak`: to a third of a step, and then to a tenth.
fn refined_maximum(ray: Ray, peak: Peak) -> f32 {
    let is_last = peak.last_levels.y > peak.level;
    var depth = select(peak.depth, peak.last_depth, is_last);
    var greatest = -2.0;
    for (var spread = 0.3; spread > 0.05; spread /= 3.0) {
        let depths = depth + (FOUR - 1.5) * spread;
        let levels = levels_on(ray, depths);
        let best = max(max(levels.x, levels.y), max(levels.z, levels.w));
        depth = select(select(select(depths.w, depths.z, levels.z == best), depths.y, levels.y == best), depths.x, levels.x == best);
        greatest = max(greatest, best);
    }
    return greatest;
}

// Colour × opacity of the greatest value.
fn project_maximum(ray: Ray) -> vec4f {
    const SAME = 0.5 / LAST_CELL;
    var greatest = -1.5;
    var depth = skip(ray, floor(ray.start), -1.0);
    if depth >= ray.end + 1.0 || ray.start >= ray.end {
        return vec4f(0.0);
    }
    var peak = Peak(-2.0, depth, vec2f(-2.0), depth);
    loop {
        var next = depth;
        var next_peak: Peak;
        // As in `blend`, nothing is carried on before the exit.
        loop {
            let clear = clearance(ray, depth + 4.0, greatest + SAME);
            let levels = levels_on(ray, depth + FOUR);
            greatest = max(greatest, max(max(levels.x, levels.y), max(levels.z, levels.w)));
            next_peak = with_samples(peak, levels, depth);
            next = select(depth + 4.0, ray.end + 1.0, SKIPPING && greatest + SAME >= medium.ceiling);
            if next >= ray.end + 1.0 || clear > 0.0 || LOCKSTEP {
                break;
            }
            depth = next;
            peak = next_peak;
        }
        peak = next_peak;
        depth = skip(ray, next, greatest + SAME);
        if depth >= ray.end + 1.0 {
            break;
        }
    }
    if has(ADAPTIVE) {
        greatest = max(greatest, refined_maximum(ray, peak));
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
