// Blends the samples along a ray, from front to back.

// What the next step needs of a ray's last sample.
struct Trail {
    place: f32,
    sums: vec4f,
    gradient: vec3f,
}

// No sample is at this place, so the first step, which has no length, divides by no zero.
const NO_TRAIL = Trail(0.25, vec4f(0.0), vec3f(0.0));

// Four steps along a ray.
struct Steps {
    // Their colours and opacities, with a column for each channel.
    matter: mat4x4f,
    trail: Trail,
}

// What a ray has gathered, from the front: its colour, and in w the light that it still lets through.
const NOTHING_GATHERED = vec4f(0.0, 0.0, 0.0, 1.0);

fn after(last: f32, values: vec4f) -> vec4f {
    return vec4f(last, values.xyz);
}

// For the step that ends at `depth`. Across a thin sheet the gradient turns round, and a plain mean would lose it.
fn gradient_over(ray: Ray, depth: f32, at_start: vec3f, at_end: vec3f) -> vec3f {
    if !has(GRADIENTS) {
        return measure_gradient(point_on(ray, depth - select(0.0, 0.5, has(PREINTEGRATION))));
    }
    return select(at_end, 0.5 * at_end + select(0.5, -0.5, dot(at_start, at_end) < 0.0) * at_start, has(PREINTEGRATION));
}

// Takes the samples at `depth` and the three after it, for the steps that end at them.
fn take_steps(trail: Trail, ray: Ray, step: vec4f, depth: f32) -> Steps {
    let depths = depth + FOUR;
    let samples = samples_on(ray, depths);
    let ends = integrals_to(samples.levels, ROWS);
    var starts = Integrals(after(trail.place, ends.places), mat4x4f(
        after(trail.sums.x, ends.sums[0]),
        after(trail.sums.y, ends.sums[1]),
        after(trail.sums.z, ends.sums[2]),
        after(trail.sums.w, ends.sums[3]),
    ));
    if !has(PREINTEGRATION) {
        starts = integrals_to(samples.levels, 1.0 - ROWS);
    }
    // A sample that is classified alone stands for half a step on either side.
    let far_ends = depths + select(0.5, 0.0, has(PREINTEGRATION));
    let lengths = max(min(far_ends, vec4f(ray.end)) - max(far_ends - 1.0, vec4f(ray.start)), vec4f(0.0));
    let matter = classify(starts, ends, step.w * lengths * samples.presences);

    var colors = mat3x4f(matter[0], matter[1], matter[2]);
    if has(LIGHTING) && any(matter[3] > vec4f(0.0)) {
        let firsts = mat4x3f(trail.gradient, samples.gradients[0], samples.gradients[1], samples.gradients[2]);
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
    return Steps(mat4x4f(colors[0], colors[1], colors[2], matter[3]), Trail(ends.places.w, transpose(ends.sums)[3], samples.gradients[3]));
}

fn gather(so_far: vec4f, matter: mat4x4f) -> vec4f {
    let clear = 1.0 - matter[3];
    let passed = so_far.w * vec4f(clear.x, clear.x * clear.y, clear.x * clear.y * clear.z, clear.x * clear.y * (clear.z * clear.w));
    return vec4f(so_far.rgb + ((after(so_far.w, passed) - passed) * matter).rgb, passed.w);
}

fn is_opaque(gathered: vec4f) -> bool {
    return SKIPPING && gathered.w < OPAQUE;
}

// Premultiplied. What an ended ray has not reached is taken to look like the rest.
fn color_of(gathered: vec4f) -> vec4f {
    let opacity = 1.0 - gathered.w;
    return vec4f(gathered.rgb, opacity) / select(1.0, opacity, is_opaque(gathered));
}

// For a ray that one round of samples covers.
fn blend_briefly(ray: Ray) -> vec4f {
    return color_of(gather(NOTHING_GATHERED, take_steps(NO_TRAIL, ray, step_of(ray), floor(ray.start)).matter));
}

fn blend(whole: Ray) -> vec4f {
    let step = step_of(whole);
    var ray = whole;
    var gathered = NOTHING_GATHERED;
    var trail = NO_TRAIL;
    // The sample before the first that is needed starts that one's step, and ends none of its own.
    var depth = max(floor(ray.start), skip(ray, floor(ray.start), -1.0) - 1.0);
    ray.start = max(ray.start, depth);
    if ray.start >= ray.end {
        return vec4f(0.0);
    }
    loop {
        var is_done = false;
        var next = gathered;
        var steps: Steps;
        // Mesa 22's GL can advance a ray again after it has left a loop, so nothing is carried on before the exit.
        loop {
            let clear = clearance(ray, depth + 3.0, -1.0);
            steps = take_steps(trail, ray, step, depth);
            next = gather(gathered, steps.matter);
            is_done = depth + 3.0 >= ray.end || is_opaque(next);
            // A ray that leaves this loop waits for its neighbours, which a gap of one brick is not worth.
            if is_done || clear > 1.0 {
                break;
            }
            gathered = next;
            trail = steps.trail;
            depth += 4.0;
        }
        gathered = next;
        trail = steps.trail;
        depth += 4.0;
        let resume = skip(ray, select(depth, ray.end + 1.0, is_done), -1.0) - 1.0;
        ray.start = select(ray.start, resume, resume > depth);
        depth = max(depth, resume);
        if is_done || resume >= ray.end {
            break;
        }
    }
    return color_of(gathered);
}
