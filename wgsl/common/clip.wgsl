// The scene's clip planes, and the glass of a flat mirror.

struct Clips {
    // A point is cut away if its dot product with any plane is positive.
    planes: array<vec4f, 7>,
}

@group(0) @binding(9) var<uniform> clips: Clips;

// How many of the planes cut what is being drawn.
override CLIP_PLANES = 0u;

fn is_cut_away(position: vec3f) -> bool {
    var height = 0.0;
    for (var i = 0u; i < CLIP_PLANES; i++) {
        height = max(height, dot(clips.planes[i], vec4f(position, 1.0)));
    }
    return height > 0.0;
}

// Returns the part of a line that is kept, as fractions from `start` to `end`. If nothing is kept, x > y.
fn kept_part(start: vec3f, end: vec3f) -> vec2f {
    var kept = vec2f(0.0, 1.0);
    for (var i = 0u; i < CLIP_PLANES; i++) {
        let a = dot(clips.planes[i], vec4f(start, 1.0));
        let b = dot(clips.planes[i], vec4f(end, 1.0));
        let crossing = select(a / (a - b), 2.0, min(a, b) > 0.0);
        kept = vec2f(select(kept.x, max(kept.x, crossing), a > 0.0), select(kept.y, min(kept.y, crossing), b > 0.0));
    }
    return kept;
}
