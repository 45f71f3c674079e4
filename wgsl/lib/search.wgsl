// Searches a ray for one value: the greatest, or the first that reaches a threshold.

// A level far below the table is raised to this, which looks the same and leaves room beneath it for gaps.
const LOWEST_LEVEL = -0.5;

fn levels_on(ray: Ray, depths: vec4f) -> vec4f {
    let samples = samples_on(ray, depths);
    return select(vec4f(-2.0), max(samples.levels, vec4f(LOWEST_LEVEL)), samples.presences > vec4f(0.0));
}

// Colour × opacity of the greatest value.
fn project_maximum(ray: Ray) -> vec4f {
    const SAME = 0.5 / LAST_CELL;
    var greatest = -1.5;
    var depth = skip(ray, floor(ray.start), -1.0);
    if depth >= ray.end + 1.0 || ray.start >= ray.end {
        return vec4f(0.0);
    }
    loop {
        var next = depth;
        // As in `blend`, the depth is carried on only after the exit.
        loop {
            let clear = clearance(ray, depth + 4.0, greatest + SAME);
            let levels = levels_on(ray, depth + FOUR);
            greatest = max(greatest, max(max(levels.x, levels.y), max(levels.z, levels.w)));
            next = select(depth + 4.0, ray.end + 1.0, SKIPPING && greatest + SAME >= medium.ceiling);
            if next >= ray.end + 1.0 || clear > 0.0 {
                break;
            }
            depth = next;
        }
        depth = skip(ray, next, greatest + SAME);
        if depth >= ray.end + 1.0 {
            break;
        }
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
    loop {
        let inside = levels_on(ray, depth + FOUR) >= vec4f(medium.threshold);
        is_hit = any(inside);
        let first = select(select(select(3.0, 2.0, inside.z), 1.0, inside.y), 0.0, inside.x);
        let next = skip(ray, select(depth + 4.0, ray.end + 1.0, is_hit), -1.0);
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
