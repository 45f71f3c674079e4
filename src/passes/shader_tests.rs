//! Checks every shader without a GPU.

use std::collections::BTreeSet;

use naga::back::{glsl, hlsl, msl, pipeline_constants, spv};

use super::views::{MULTIVIEW, ONE_VIEW};
use super::*;
use crate::gpu::{Layout, Program, Shader, ShaderStruct};

static FOR_ANY_VIEWS: &[&Shader] = &[
    &volume::accumulate::SHADER,
    &composite::SHADER,
    &lines::contour::SHADER,
    &mirror::fireflies::SHADER,
    &inspect::SHADER,
    &annotations::SHADER,
    &lines::stroke::SHADER,
    &lines::stroke::STROKES,
    &mesh::hardware::SHADER,
    &mirror::quad::CUBE_FACE,
    &mirror::quad::SHADER,
    &mesh::points::SHADER,
    &probe::SHADER,
    &mesh::scanline::SHADE,
    &sky::SHADER,
    &volume::occlusion::SHADER,
    &volume::polygons::SHADER,
    &volume::rays::MIXING,
    &volume::rays::SHADER,
    &volume::slabs::COVER,
];
static WITHOUT_VIEWS: &[&Shader] = &[&present::SHADER, &mesh::convert::CULL, &volume::polygons::CUT];

fn programs() -> impl Iterator<Item = Program> {
    let variants = |&shader| [&ONE_VIEW, &MULTIVIEW].map(|variant| Program { shader, variant: Some(variant) });
    let converters = [&mesh::convert::NARROW, &mesh::convert::WIDE]
        .map(|variant| Program { shader: &mesh::convert::SHADER, variant: Some(variant) });
    FOR_ANY_VIEWS.iter().flat_map(variants).chain(converters).chain(WITHOUT_VIEWS.iter().map(|&shader| shader.into()))
}

fn rust_layouts() -> Vec<Layout> {
    vec![
        composite::LineUniforms::layout(),
        lines::contour::ContourUniforms::layout(),
        lines::segment_list::SegmentCounts::layout(),
        mirror::fireflies::Particle::layout(),
        mirror::fireflies::FireflyUniforms::layout(),
        inspect::DebugUniforms::layout(),
        annotations::LegendUniforms::layout(),
        lines::stroke::StrokeUniforms::layout(),
        lines::segment_list::Segment::layout(),
        mesh::material::PhongParams::layout(),
        mesh::instance::Instance::layout(),
        mirror::quad::MirrorUniforms::layout(),
        mesh::points::Dots::layout(),
        present::PresentUniforms::layout(),
        mesh::scanline::ScanUniforms::layout(),
        mesh::convert::Round::layout(),
        mesh::convert::Stage::layout(),
        volume::occlusion::Occlusion::layout(),
        volume::polygons::Outline::layout(),
        volume::polygons::Polygon::layout(),
        volume::polygons::Slicing::layout(),
        volume::polygons::Stack::layout(),
        views::uniforms::View::layout(),
        views::uniforms::Views::layout(),
        volume::transfer::VolumeUniforms::layout(),
        volume::binding::RayUniforms::layout(),
        volume::rays::BandUniforms::layout(),
        volume::rays::MixedVolumes::layout(),
        volume::slabs::Slabs::layout(),
        clip::Clips::layout(),
    ]
}

#[test]
fn every_shader_file_is_part_of_a_program_that_is_listed_here() {
    let programs = programs().flat_map(|program| [Some(program.shader), program.variant]).flatten();
    let used: BTreeSet<_> = programs.flat_map(|shader| shader.files).copied().collect();
    let mut pending = vec![std::path::PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl"))];
    while let Some(path) = pending.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert!(used.contains(&*std::fs::read_to_string(&path).unwrap()), "{}", path.display()),
        }
    }
}

#[test]
fn shared_structs_are_laid_out_alike_in_rust_and_wgsl() {
    let rust_layouts = rust_layouts();
    let mut matched = BTreeSet::new();
    for program in programs() {
        let module = program.parse().module;
        let uniforms =
            module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::Uniform);
        let uniforms: Vec<_> = uniforms.map(|(_, variable)| variable.ty).collect();
        for (handle, ty) in module.types.iter() {
            let (Some(name), naga::TypeInner::Struct { members, span }) = (&ty.name, &ty.inner) else { continue };
            let is_uniform = uniforms.contains(&handle);
            let Some(rust) = rust_layouts.iter().find(|layout| layout.name == *name) else {
                assert!(!is_uniform, "the uniform {name} has no twin in Rust");
                continue;
            };
            let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect();
            // GL rounds a uniform block up to 16 bytes.
            let size = (*span as usize).next_multiple_of(if is_uniform { 16 } else { 1 });
            assert_eq!(*rust, Layout { name: name.clone(), size, fields }, "in {}.wgsl", program.shader.name);
            matched.insert(name.clone());
        }
    }
    assert_eq!(matched, rust_layouts.into_iter().map(|layout| layout.name).collect());
}

#[test]
fn every_entry_point_translates_for_every_backend() {
    let mut translated = 0;
    for program in programs() {
        let parsed = program.parse();
        let overrides = || parsed.module.overrides.iter().filter_map(|(_, constant)| constant.name.clone());
        for (entry, value) in parsed.module.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
            let place =
                format!("{}::{} for {:?}", program.shader.name, entry.name, program.variant.map(|file| file.name));
            let constants = overrides().map(|name| (name, value)).collect();
            let selected = Some((entry.stage, entry.name.as_str()));
            let (module, info) =
                pipeline_constants::process_overrides(&parsed.module, &parsed.info, selected, &constants)
                    .expect(&place);

            spv::write_vec(&module, &info, &Default::default(), None).expect(&place);
            let options = msl::Options { lang_version: (2, 4), ..Default::default() };
            let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).expect(&place);
            assert!(metal.entry_point_names.iter().all(Result::is_ok), "{place}");
            let needs_features = [Some(&MULTIVIEW), Some(&mesh::convert::WIDE)].contains(&program.variant);
            // Without DXC beside it, a program on Windows has only the older compiler.
            let shader_model = if needs_features { hlsl::ShaderModel::V6_6 } else { hlsl::ShaderModel::V5_1 };
            let options = hlsl::Options { shader_model, ..Default::default() };
            let direct3d = hlsl::Writer::new(String::new(), &options, &Default::default())
                .write(&module, &info, None)
                .expect(&place);
            assert!(direct3d.entry_point_names.iter().all(Result::is_ok), "{place}");
            if !needs_features {
                let options = glsl::Options { version: glsl::Version::new_gles(310), ..Default::default() };
                let stage = glsl::PipelineOptions {
                    shader_stage: entry.stage,
                    entry_point: entry.name.clone(),
                    multiview: None,
                };
                let writer = glsl::Writer::new(String::new(), &module, &info, &options, &stage, Default::default());
                writer.expect(&place).write().expect(&place);
            }
            translated += 1;
        }
    }
    assert!(translated > 100, "only {translated} entry points were found");
}
