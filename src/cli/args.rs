//! The command line's grammar.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use glam::{DVec3, DVec4};

use super::values::{assignment, choice, dimensions, number, plane, positive, range, switch, vector};
use crate::assets::Demo;
use crate::data::{ScalarType, TransferFunction};
use crate::scene::{Color, ContourRule, CubemapPath, Engine, HiddenLines, Mode, Raster, Reflection, Shows, Style};

const EXAMPLES: &str = "\
Examples:
  lampyr                                   the mirror demo, in a window
  lampyr dicom-folder/                     a scan, in a window
  lampyr head.nii.gz tumour.stl            a scan and a mesh, together
  lampyr part.ply --style both -o part.png a picture, with no window
  lampyr part.ply --frames 120 --orbit 360 -o turn.gif

WGPU_BACKEND=vulkan|metal|dx12|gl picks the backend, and WGPU_ADAPTER_NAME the adapter.";

/// Opens meshes and CT/MRI scans on any GPU or none, and makes figures of them.
#[derive(Debug, Parser)]
#[command(name = "lampyr", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Meshes, volumes, DICOM folders or a scene, shown together. With none, the mirror demo
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A built-in scene
    #[arg(long, value_parser = choice::<Demo>(), conflicts_with = "files")]
    pub demo: Option<Demo>,
    /// Any setting of the scene, such as fireflies.count=5000 or mesh.0.scale=2; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    #[command(flatten, next_help_heading = "Output")]
    pub output: Output,
    #[command(flatten, next_help_heading = "Camera and light")]
    pub view: View,
    #[command(flatten, next_help_heading = "Meshes")]
    pub meshes: Meshes,
    #[command(flatten, next_help_heading = "Volumes")]
    pub volumes: Volumes,
    #[command(flatten, next_help_heading = "Reading volumes")]
    pub raw: Raw,
    #[command(flatten, next_help_heading = "Mirror")]
    pub mirror: Mirror,
    #[command(flatten, next_help_heading = "Checking and timing")]
    pub checks: Checks,
}

impl Args {
    pub fn is_headless(&self) -> bool {
        self.output.path.is_some() || self.checks.dump.is_some() || self.checks.bench
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Say what a file holds; needs no GPU
    Info(Info),
    /// List each adapter, its backend, and the paths that it will use
    Adapters,
    /// Print the script that completes lampyr's options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, clap::Args)]
pub struct Info {
    /// A mesh, a volume, a DICOM folder or a scene
    pub file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub raw: Raw,
}

#[derive(Debug, clap::Args)]
pub struct Output {
    /// Write a .png, .svg, .gif, .apng or .mp4, or the scene as .toml, with no window; {frame} in the name numbers the frames
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    pub path: Option<PathBuf>,
    /// Fail rather than replace a file that -o names
    #[arg(long, requires = "path")]
    pub no_clobber: bool,
    /// The picture's size in pixels, up to 32768 each way [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = dimensions::<2>)]
    pub size: Option<[u32; 2]>,
    /// #rrggbb, a name, or transparent; a sky covers it
    #[arg(long, value_name = "COLOUR")]
    pub background: Option<Color>,
    /// Four samples for each pixel [default: on]
    #[arg(long, value_parser = switch())]
    pub antialias: Option<bool>,
    /// Add a bar of a round length; needs --orthographic
    #[arg(long)]
    pub scale_bar: bool,
    /// Add a key to each volume's colours
    #[arg(long, alias = "colour-bar")]
    pub color_bar: bool,
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", value_parser = number, allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// How many frames to draw [default: 1, or 10 with --bench]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// Frames a second
    #[arg(long, value_parser = positive, default_value = "30")]
    pub fps: f64,
    /// Turn the eye this far about the target over all the frames
    #[arg(long, value_name = "DEGREES", value_parser = number, allow_hyphen_values = true, default_value = "0")]
    pub orbit: f64,
    /// Keep every frame at the first one's time, so that only the camera moves
    #[arg(long)]
    pub freeze: bool,
    /// Write frames A to B − 1 alone, for a job array
    #[arg(long, value_name = "A..B", value_parser = range, requires = "path", conflicts_with = "bench")]
    pub only: Option<Range<u32>>,
}

#[derive(Debug, clap::Args)]
pub struct View {
    /// Where the camera stands; what is left out is fitted to the content
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// Which way is up
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub up: Option<DVec3>,
    /// The vertical field of view [default: 30]
    #[arg(long, value_name = "DEGREES", value_parser = positive)]
    pub fov: Option<f64>,
    /// Parallel rays
    #[arg(long)]
    pub orthographic: bool,
    /// A camera file: position, direction, up, and d hx hy
    #[arg(long, value_name = "FILE")]
    pub camera: Option<PathBuf>,
    /// A light file, which also sets the material and its colour ramp
    #[arg(long, value_name = "FILE")]
    pub light: Option<PathBuf>,
    /// Cut meshes and volumes, keeping the points with N·P ≤ D; may be repeated
    #[arg(long, value_name = "NX,NY,NZ,D", value_parser = plane, allow_hyphen_values = true)]
    pub clip: Vec<DVec4>,
}

#[derive(Debug, clap::Args)]
pub struct Meshes {
    /// Lit surfaces, contour lines, or both
    #[arg(long, value_parser = choice::<Style>())]
    pub style: Option<Style>,
    /// Contours for the camera's direction, or the true silhouette [default: eye; forward with --shows contours]
    #[arg(long, value_name = "RULE", value_parser = choice::<ContourRule>())]
    pub contour_rule: Option<ContourRule>,
    /// What becomes of the lines that surfaces hide [default: removed]
    #[arg(long, value_name = "HOW", value_parser = choice::<HiddenLines>())]
    pub hidden_lines: Option<HiddenLines>,
    /// How triangles are rasterised
    #[arg(long, value_parser = choice::<Raster>())]
    pub raster: Option<Raster>,
}

fn transfer_help() -> String {
    let presets = TransferFunction::preset_names().collect::<Vec<_>>().join(", ");
    format!("A transfer function's file, or a preset: {presets} [default: auto, grey or solid, by --mode]")
}

#[derive(Debug, clap::Args)]
pub struct Volumes {
    #[arg(long, value_name = "NAME|FILE", help = transfer_help())]
    pub transfer: Option<PathBuf>,
    /// The distance between samples [default: 1, and less at thin sheets]
    #[arg(long, value_name = "VOXELS", value_parser = positive)]
    pub step: Option<f64>,
    /// Spread this many planes over the box's depth, and draw by slices
    #[arg(long, value_name = "N", conflicts_with = "step")]
    pub slices: Option<u32>,
    /// How volumes are drawn
    #[arg(long, value_parser = choice::<Engine>())]
    pub engine: Option<Engine>,
    /// Blend the samples, show the greatest, or show an isosurface
    #[arg(long, value_parser = choice::<Mode>())]
    pub mode: Option<Mode>,
    /// The isosurface's value; implies --mode iso [default: where the transfer function turns solid]
    #[arg(long, value_name = "VALUE", value_parser = number, allow_hyphen_values = true)]
    pub iso: Option<f64>,
    /// Lighting by the gradient [default: on]
    #[arg(long, value_parser = switch())]
    pub shade: Option<bool>,
}

#[derive(Debug, clap::Args)]
pub struct Raw {
    /// Voxels along each axis, for a name that is not like engine_256x256x256_uint8.raw
    #[arg(long, value_name = "XxYxZ", value_parser = dimensions::<3>)]
    pub dims: Option<[u32; 3]>,
    /// The type of a voxel, such as uint8, int16 or float32
    #[arg(long = "type", value_name = "TYPE")]
    pub scalar: Option<ScalarType>,
    /// A voxel's length along each axis, for a raw, NumPy or TIFF file [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector)]
    pub spacing: Option<DVec3>,
    /// Which series of DICOM or a TIFF, or which array of a VTK image: its number, UID or name [default: the largest
    /// series, or the active array]
    #[arg(long)]
    pub series: Option<String>,
    /// Which time step; or which channel, in a file with channels and no time [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frame: Option<u32>,
    /// Which channel [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub channel: Option<u32>,
}

#[derive(Debug, clap::Args)]
pub struct Mirror {
    /// What the mirror shows
    #[arg(long, value_parser = choice::<Shows>())]
    pub shows: Option<Shows>,
    /// What its centre sees, or the exact flat mirror [default: cubemap]
    #[arg(long, value_parser = choice::<Reflection>())]
    pub reflection: Option<Reflection>,
    /// How its cubemap is drawn
    #[arg(long, value_parser = choice::<CubemapPath>())]
    pub cubemap: Option<CubemapPath>,
}

#[derive(Debug, clap::Args)]
pub struct Checks {
    /// No skipping, culling or reuse: the picture that every shortcut must match
    #[arg(long)]
    pub exhaustive: bool,
    /// Write the first frame's cube faces, contours, slices, fireflies and render graph
    #[arg(long, value_name = "DIR")]
    pub dump: Option<PathBuf>,
    /// Time the frames, and print one line of JSON
    #[arg(long)]
    pub bench: bool,
}
