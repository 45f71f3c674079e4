// Small jobs with known answers, which catch drivers that claim more than they do.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) view: u32,
}

@vertex
fn vertex(builtins: VertexBuiltins) -> Varyings {
    return Varyings(screen_corner(builtins.vertex), view_of(builtins));
}

// Each layer gets its number plus one, as each stage sees it.
@fragment
fn number_layers(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    return vec4f(f32(in.view + 1u), f32(layer_of(builtins) + 1u), 0.0, 0.0) / 255.0;
}

@group(0) @binding(10) var<storage, read_write> sink: array<f32>;

@compute @workgroup_size(GROUP_SIZE)
fn keep_busy(@builtin(global_invocation_id) id: vec3u) {
    var value = f32(thread_index(id));
    for (var i = 0; i < 1000; i++) {
        value = sin(value) + 1.0;
    }
    sink[id.x % GROUP_SIZE] = value;
}
