// How much of each firefly's light a volume stops on its way to the eye.

struct Occlusion {
    box_from_world: mat4x4f,
    // In the world's units.
    step: f32,
    count: u32,
}

@group(0) @binding(10) var<uniform> occlusion: Occlusion;
// A sprite's three vertices each have a copy of its position, and of the share of its light that is absorbed.
@group(0) @binding(11) var<storage> particles: array<array<vec4f, 3>>;
@group(0) @binding(12) var<storage, read_write> stopped: array<array<f32, 3>>;

override MAXIMUM = false;

@compute @workgroup_size(GROUP_SIZE)
fn occlude(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread_index(thread);
    if index >= occlusion.count {
        return;
    }
    // The ray runs from the firefly to the eye, so it is the same in every cube face and tile.
    load_uniforms();
    rays.near = 0.0;
    let position = particles[index][0].xyz;
    let to_eye = towards_eye(position);
    let step = occlusion.box_from_world * vec4f(unit(to_eye) * occlusion.step, 0.0);
    var ray = ray_along((occlusion.box_from_world * vec4f(position, 1.0)).xyz, step.xyz);
    ray.end = min(ray.end, select(dot(position - views.eye, -to_eye), length(to_eye), views.perspective > 0.0) / occlusion.step);
    ray = visible_part(ray, 0.0);
    var opacity: f32;
    if MAXIMUM {
        opacity = project_maximum(ray).a;
    } else if ISOSURFACE {
        opacity = find_isosurface(ray).a;
    } else {
        opacity = blend(ray).a;
    }
    let all = mix(stopped[index][0], 1.0, opacity);
    stopped[index] = array(all, all, all);
}
