// Blends the samples along a ray, from front to back.

// What a ray has gathered, from the front.
struct Gathered {
    color: vec3f,
    transmittance: f32,
    // Of the last sample.
    place: f32,
    sums: vec4f,
    gradient: vec3f,
}

// No sample is at this place, so the first step, which has no length, divides by no zero.
const NOTHING_GATHERED = Gathered(vec3f(0.0), 1.0, 0.25, vec4f(0.0), vec3f(0.0));

fn after(last: f32, values: vec4f) -> vec4f {
    return vec4f(last, values.xyz);
}

// For the step that ends at `depth`. Across a thin sheet the gradient turns round, and a plain mean would lose it.
fn gradient_over(ray: Ray, depth: f32, at_start: vec3f, at_end: vec3f) -> vec3f {
    if !HAS_GRADIENTS {
        return measure_gradient(point_on(ray, depth - select(0.0, 0.5, PREINTEGRATED)));
    }
    return select(at_end, 0.5 * at_end + select(0.5, -0.5, dot(at_start, at_end) < 0.0) * at_start, PREINTEGRATED);
}

// Takes the samples at `depth` and the three after it, and adds the steps that end at them.
fn gather(so_far: Gathered, ray: Ray, step: vec4f, depth: f32) -> Gathered {
    let depths = depth + FOUR;
    let samples = samples_on(ray, depths);
    let ends = integrals_to(samples.levels, ROWS);
    var starts = Integrals(after(so_far.place, ends.places), mat4x4f(
        after(so_far.sums.x, ends.sums[0]),
        after(so_far.sums.y, ends.sums[1]),
        after(so_far.sums.z, ends.sums[2]),
        after(so_far.sums.w, ends.sums[3]),
    ));
    if !PREINTEGRATED {
        starts = integrals_to(samples.levels, 1.0 - ROWS);
    }
    // A sample that is classified alone stands for half a step on either side.
    let far_ends = depths + select(0.5, 0.0, PREINTEGRATED);
    let lengths = max(min(far_ends, vec4f(ray.end)) - max(far_ends - 1.0, vec4f(ray.start)), vec4f(0.0));
    let matter = classify(starts, ends, step.w * lengths * samples.presences);

    let clear = 1.0 - matter[3];
    let passed = so_far.transmittance * vec4f(clear.x, clear.x * clear.y, clear.x * clear.y * clear.z, clear.x * clear.y * (clear.z * clear.w));
    let weights = after(so_far.transmittance, passed) - passed;
    var colors = mat3x4f(matter[0], matter[1], matter[2]);
    if LIT && passed.w < so_far.transmittance {
        let firsts = mat4x3f(so_far.gradient, samples.gradients[0], samples.gradients[1], samples.gradients[2]);
        let in_box = transpose(mat4x3f(
            gradient_over(ray, depth, firsts[0], samples.gradients[0]),
            gradient_over(ray, depth + 1.0, firsts[1], samples.gradients[1]),
            gradient_over(ray, depth + 2.0, firsts[2], samples.gradients[2]),
            gradient_over(ray, depth + 3.0, firsts[3], samples.gradients[3]),
        ));
        let rows = transpose(world_from_gradient());
        let in_world = mat3x4f(in_box * rows[0], in_box * rows[1], in_box * rows[2]);
        colors = light_samples(colors, in_world, -step.xyz, direction_to_light(point_on(ray, depth + 1.0)));
    }
    return Gathered(so_far.color + weights * colors, passed.w, ends.places.w, transpose(ends.sums)[3], samples.gradients[3]);
}

// For a ray that one round of samples covers.
fn blend_briefly(ray: Ray) -> vec4f {
    let gathered = gather(NOTHING_GATHERED, ray, step_of(ray), floor(ray.start));
    return vec4f(gathered.color, 1.0 - gathered.transmittance);
}

fn blend(whole: Ray) -> vec4f {
    let step = step_of(whole);
    var ray = whole;
    var gathered = NOTHING_GATHERED;
    // The sample before the first that is needed starts that one's step, and ends none of its own.
    var depth = max(floor(ray.start), skip(ray, floor(ray.start), -1.0) - 1.0);
    ray.start = max(ray.start, depth);
    if ray.start >= ray.end {
        return vec4f(0.0);
    }
    loop {
        var is_done = false;
        var next = gathered;
        // Mesa 22's GL can advance a ray again after it has left a loop, so nothing is carried on before the exit.
        loop {
            let clear = clearance(ray, depth + 3.0, -1.0);
            next = gather(gathered, ray, step, depth);
            is_done = depth + 3.0 >= ray.end || (SKIPPING && next.transmittance < OPAQUE);
            // A ray that leaves this loop waits for its neighbours, which a gap of one brick is not worth.
            if is_done || clear > 1.0 {
                break;
            }
            gathered = next;
            depth += 4.0;
        }
        gathered = next;
        depth += 4.0;
        let resume = skip(ray, select(depth, ray.end + 1.0, is_done), -1.0) - 1.0;
        ray.start = select(ray.start, resume, resume > depth);
        depth = max(depth, resume);
        if is_done || resume >= ray.end {
            break;
        }
    }
    let opacity = 1.0 - gathered.transmittance;
    // What an ended ray has not reached is taken to look like the rest.
    return vec4f(gathered.color, opacity) / select(1.0, opacity, SKIPPING && gathered.transmittance < OPAQUE);
}
