// Phong's formula, for everything that is lit.

struct Finish {
    // ka·Ia is `ambient` plus `ambient_share` of the surface's colour.
    ambient: vec3f,
    ambient_share: f32,
    diffuse: f32,
    specular: f32,
    shininess: f32,
}

// The exponent is the usual 32, for which five multiplications do the work of a logarithm and an exponential.
override USUAL_SHININESS = true;

fn power(base: vec4f, exponent: f32) -> vec4f {
    if !USUAL_SHININESS {
        return exp2(exponent * log2(max(base, vec4f(1e-9))));
    }
    // Much smaller bases would end as subnormal numbers, which are slow.
    let square = max(base * base, vec4f(0.01));
    let eighth = (square * square) * (square * square);
    return (eighth * eighth) * (eighth * eighth);
}

// The formula for four points at once, which is how rays take their samples. Colours have a column for each channel.
// The cosines are those of normals that may face either way.
fn phong_of_four(finish: Finish, colors: mat3x4f, light_color: vec3f, n_dot_v: vec4f, either_n_dot_l: vec4f, l_dot_v: f32) -> mat3x4f {
    let n_dot_l = select(either_n_dot_l, -either_n_dot_l, n_dot_v < vec4f(0.0));
    let r_dot_v = 2.0 * n_dot_l * abs(n_dot_v) - l_dot_v;
    let highlight = power(r_dot_v, finish.shininess);
    let specular = select(vec4f(0.0), finish.specular * highlight, min(n_dot_l, r_dot_v) > vec4f(0.0));
    let diffuse = finish.diffuse * max(n_dot_l, vec4f(0.0));
    return mat3x4f(
        saturate(finish.ambient.r + finish.ambient_share * colors[0] + (diffuse * colors[0] + specular) * light_color.r),
        saturate(finish.ambient.g + finish.ambient_share * colors[1] + (diffuse * colors[1] + specular) * light_color.g),
        saturate(finish.ambient.b + finish.ambient_share * colors[2] + (diffuse * colors[2] + specular) * light_color.b),
    );
}

// For one point, and three unit directions. Compilers drop the other three lanes.
fn phong(finish: Finish, color: vec3f, light_color: vec3f, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let colors = mat3x4f(color.rrrr, color.gggg, color.bbbb);
    return transpose(phong_of_four(finish, colors, light_color, vec4f(dot(normal, to_eye)), vec4f(dot(normal, to_light)), dot(to_light, to_eye)))[0];
}

// Unlike `normalize`, it leaves zero as it is.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}
