// Blends the steps along a ray, from front to back.

// A ray's accumulated value has its premultiplied colour in rgb, and its transmittance in w.
const NOTHING_ACCUMULATED = vec4f(0.0, 0.0, 0.0, 1.0);

// Adaptive sampling subdivides a step whose estimated error, as a share of white, is this much or more.
const TOLERANCE = 0.02;

// The transmittance through the first step, the first two, the first three and all four.
fn transmittances(opacities: vec4f) -> vec4f {
    let clear = 1.0 - opacities;
    return vec4f(clear.x, clear.x * clear.y, clear.x * clear.y * clear.z, clear.x * clear.y * (clear.z * clear.w));
}

fn composite_steps(so_far: vec4f, classified: mat4x4f) -> vec4f {
    let passed = so_far.w * transmittances(classified[3]);
    return vec4f(so_far.rgb + ((shift_in(so_far.w, passed) - passed) * classified).rgb, passed.w);
}

fn is_opaque(accumulated: vec4f) -> bool {
    return SKIPPING && accumulated.w < OPAQUE;
}

// Returns the premultiplied colour. After early ray termination, the rest of the ray is assumed to look the same.
fn color_of(accumulated: vec4f) -> vec4f {
    let opacity = 1.0 - accumulated.w;
    return vec4f(accumulated.rgb, opacity) / select(1.0, opacity, is_opaque(accumulated));
}

// Blends a ray that is one step long. Its four samples cost the same wherever they lie, so an adaptive step is always
// subdivided.
fn blend_one_step(ray: Ray) -> vec4f {
    var spacing = SampleSpacing(floor(ray.start), 1.0);
    if has(ADAPTIVE) {
        spacing = subdivision(ray.end, ray.end - ray.start);
    }
    return color_of(composite_steps(NOTHING_ACCUMULATED, take_steps(NO_LAST_SAMPLE, ray, step_of(ray), spacing).classified));
}

// The state of a ray's march. A subdivided step is taken again in parts, one part per iteration of the loop that takes
// whole steps. An inner loop would slow every step, as Mesa runs a loop at least once.
struct Progress {
    accumulated: vec4f,
    // The depth of the sample that ends the next step.
    depth: f32,
    // How many parts each of the next four steps is divided into. If x is 0, four whole steps are taken.
    parts: vec4f,
    parts_taken: f32,
}

fn beginning(depth: f32) -> Progress {
    return Progress(NOTHING_ACCUMULATED, depth, vec4f(0.0), 0.0);
}

fn is_subdividing(progress: Progress) -> bool {
    return progress.parts.x > 0.0;
}

// Returns where the next four samples lie.
fn next_spacing(progress: Progress) -> SampleSpacing {
    if !is_subdividing(progress) {
        return SampleSpacing(progress.depth, 1.0);
    }
    let start = progress.depth - select(0.5, 1.0, has(PREINTEGRATION));
    let length = 1.0 / progress.parts.x;
    return subdivision(start + (progress.parts_taken + 1.0) * length, length);
}

// Returns `progress` after the four steps in `classified`. Whole steps are kept up to the first whose error would show.
// That step is then subdivided, as are any such steps straight after it.
fn advanced(progress: Progress, classified: mat4x4f, errors: vec4f, is_adaptive: bool) -> Progress {
    if !is_adaptive {
        return Progress(composite_steps(progress.accumulated, classified), progress.depth + 4.0, vec4f(0.0), 0.0);
    }
    // An error falls with the square of the number of parts.
    let seen = errors * progress.accumulated.w * shift_in(1.0, transmittances(classified[3])) * f32(!is_subdividing(progress));
    let parts = min(floor(sqrt(seen / TOLERANCE)), vec4f(select(3.0, 1.0, LOCKSTEP)));
    let is_kept = transmittances(min(parts, vec4f(1.0)));
    let accumulated = composite_steps(
        progress.accumulated, mat4x4f(classified[0], classified[1], classified[2], classified[3] * is_kept)
    );
    if !is_subdividing(progress) {
        let count = dot(is_kept, vec4f(1.0));
        let shifted = select(parts, vec4f(parts.zw, 0.0, 0.0), count >= 2.0);
        return Progress(
            accumulated, progress.depth + count, select(shifted, vec4f(shifted.yzw, 0.0), count == 1.0 || count == 3.0),
            0.0
        );
    }
    if progress.parts_taken + 1.0 < progress.parts.x {
        return Progress(accumulated, progress.depth, progress.parts, progress.parts_taken + 1.0);
    }
    return Progress(accumulated, progress.depth + 1.0, vec4f(progress.parts.yzw, 0.0), 0.0);
}

fn blend(whole: Ray) -> vec4f {
    let step = step_of(whole);
    var ray = whole;
    // Start one sample early. That sample only begins the first visible step, and adds nothing itself.
    let first = max(floor(ray.start), skip_empty_space(ray, floor(ray.start), -1.0) - 1.0);
    ray.start = max(ray.start, first);
    if ray.start >= ray.end {
        return vec4f(0.0);
    }
    var progress = beginning(first);
    var last_sample = NO_LAST_SAMPLE;
    loop {
        var is_done = false;
        var next: Progress;
        var steps: Steps;
        // Mesa 22's GL can advance a ray again after it has left a loop, so loop state is updated only after the exit
        // test.
        loop {
            let clear = empty_distance(ray, progress.depth + 3.0, -1.0);
            steps = take_steps(last_sample, ray, step, next_spacing(progress));
            next = advanced(progress, steps.classified, steps.errors, has(ADAPTIVE));
            is_done = next.depth - select(0.5, 1.0, has(PREINTEGRATION)) >= ray.end || is_opaque(next.accumulated);
            // A ray that leaves this loop waits for its neighbours, which costs more than sampling one empty brick.
            if is_done || (!is_subdividing(next) && (clear > 1.0 || LOCKSTEP)) {
                break;
            }
            progress = next;
            last_sample = steps.last_sample;
        }
        // The old depth is never the greater. Reading it here stops Mesa 22's GL from overwriting it before the exit.
        let depth = max(next.depth, progress.depth);
        let resume = skip_empty_space(ray, select(depth, ray.end + 1.0, is_done), -1.0) - 1.0;
        ray.start = select(ray.start, resume, resume > depth);
        progress = Progress(next.accumulated, max(depth, resume), vec4f(0.0), 0.0);
        last_sample = steps.last_sample;
        if is_done || resume >= ray.end {
            break;
        }
    }
    return color_of(progress.accumulated);
}
