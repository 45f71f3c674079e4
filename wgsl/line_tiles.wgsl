// The part of `composite.wgsl` that blends a layer of lines only in the tiles that hold any line.

@group(0) @binding(15) var coverage: texture_2d<f32>;
@group(0) @binding(16) var line_tiles_out: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(17) var line_tiles: texture_2d<f32>;

const TILE = 24.0;

@compute @workgroup_size(8)
fn find_line_tiles(@builtin(global_invocation_id) id: vec3u) {
    let scale = 1.0 / views.size;
    let first = vec2f(id.xy) * TILE + 1.0;
    var square = vec2f(0.0);
    var most = vec4f(0.0);
    loop {
        most = max(most, textureGather(0, coverage, nearest_sampler, (first + square) * scale));
        square = select(vec2f(0.0, square.y + 2.0), vec2f(square.x + 2.0, square.y), square.x + 2.0 < TILE);
        if square.y >= TILE {
            break;
        }
    }
    if id.x < textureDimensions(line_tiles_out).x {
        textureStore(line_tiles_out, id.xy, most);
    }
}

// Two triangles for each tile.
@vertex
fn tile_vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    let across = textureDimensions(line_tiles).x;
    let tile = vec2u(builtins.vertex / 6u % across, builtins.vertex / 6u / across);
    let corner = quad_corner(builtins.vertex % 3u + builtins.vertex % 6u / 3u) * 0.5 + 0.5;
    let clip = vec4f(ndc_from_pixel((vec2f(tile) + corner) * TILE), 0.0, 1.0);
    return select(NOWHERE, clip, any(textureLoad(line_tiles, tile, 0) > vec4f(0.0)));
}
