//! Draws computed meshes: into the layers that the marcher lights and into their shadow map, or as
//! sprites onto the lit picture.

use std::ops::Range;

use glam::Vec3;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, RenderPass, RenderPipeline, ShaderStages, TextureView};

use super::coat::Coating;
use super::computed::{Computed, SkinnedPart};
use super::store::smooth_sampler;
use super::{MeshComputer, source};
use crate::ops::style::{Drawing, Layer};
use crate::plan::layout::{Unread, gpu_struct};
use crate::plan::passes::Output;
use crate::render::kernel::{Layout, Slot, compile, shaders};
use crate::render::targets::{LIGHT, MESH_DEPTH, MESH_LAYERS, Targets};
use crate::render::view::View;
use crate::render::{Gpu, Recorder};

/// A dot's radius, as a share of the picture's height.
const LARGEST_DOT: f32 = 0.1;
/// How many squares of that height all the dots may fill. Many more would keep a small GPU busy until it is reset.
const MOST_COVER: f32 = 2000.0;

gpu_struct! {
    /// What one draw needs besides its buffers.
    struct Look {
        unread: Unread,
        color: Vec3,
        has_extras: u32,
        /// Roughness, metal and emission.
        finish: Vec3,
        size: f32,
        size_factor: f32,
        least_alpha: f32,
        /// The most that a dot's radius may be, of the picture's height.
        largest_share: f32,
        unused: u32,
        coat: Coating,
    }
}

impl Look {
    fn new(Output { material, style, .. }: Output, mesh: &Computed, part: Option<&SkinnedPart>) -> Self {
        let has_extras = mesh.vertices.extras.is_some();
        let finish = match style.coat {
            Some(coat) if coat.layer == Layer::Shadeless => Vec3::new(1.0, 0.0, coat.strength),
            _ if style.drawing == Drawing::Sprites => Vec3::ZERO,
            _ => material.finish,
        };
        let has_normal_map = part.is_some_and(|skinned| skinned.maps[1].is_some());
        Self {
            color: style.color * if has_extras { Vec3::ONE } else { material.color },
            has_extras: has_extras.into(),
            finish: finish + Vec3::Z * style.glow,
            size: style.size,
            size_factor: style.size_factor,
            least_alpha: if part.is_some_and(|skinned| skinned.part.skin.is_cut_out) { 0.5 } else { 0.0 },
            largest_share: LARGEST_DOT.min((MOST_COVER / mesh.count as f32).sqrt() / 2.0),
            coat: style.coat.map(|coat| Coating::new(coat, has_normal_map)).unwrap_or_default(),
            ..Self::default()
        }
    }
}

pub struct Raster {
    layout: Layout,
    view: BindGroup,
    /// Each does no more for a pixel than its kind of mesh needs.
    plain: RenderPipeline,
    colored: RenderPipeline,
    skinned: RenderPipeline,
    coated: RenderPipeline,
    wires: RenderPipeline,
    beads: RenderPipeline,
    sprites: RenderPipeline,
    from_sun: RenderPipeline,
    coated_from_sun: RenderPipeline,
    from_behind: RenderPipeline,
    /// A picture ends at its border, where a model's textures repeat.
    clamped: wgpu::Sampler,
}

impl Raster {
    pub fn new(gpu: &Gpu, view: &Buffer) -> Self {
        use Slot::{Read, Uniform};
        let own = shaders!("mesh/raster", "mesh/dots", "solid/curves", "mesh/coat");
        let source = View::source() + &source::elements() + &Coating::wgsl() + &Look::wgsl() + own;
        let module = compile(gpu, &source);
        let [map, depths] = [true, false].map(|filterable| Slot::Texture { filterable });
        let own = [Uniform, Read, Read, Read, Read, Read, map, map, Slot::FILTER, depths];
        let layout = Layout::new(gpu, ShaderStages::VERTEX_FRAGMENT, &[&[Uniform], &own]);
        let only_view = Layout::new(gpu, ShaderStages::VERTEX_FRAGMENT, &[&[Uniform]]);
        let attributes = [0, 1].map(|location| wgpu::vertex_attr_array![location => Float32x4]);
        let buffers = attributes.each_ref().map(|attributes| {
            let array_stride = attributes[0].format.size();
            Some(wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Vertex, attributes })
        });
        let layers = |vertex, buffers, fragment| {
            layout.raster_pipeline(
                gpu,
                &module,
                (vertex, buffers),
                Some((fragment, &MESH_LAYERS[..])),
                Some(MESH_DEPTH),
            )
        };
        let depth = |vertex| {
            only_view.raster_pipeline::<wgpu::TextureFormat>(
                gpu,
                &module,
                (vertex, &buffers[..1]),
                None,
                Some(MESH_DEPTH),
            )
        };
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let adding =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState { color: add, alpha: add }), ..LIGHT.into() };
        Self {
            view: layout.bind(gpu, 0, &[view.as_entire_binding()]),
            plain: layers("plain", &buffers[..], "write_plain"),
            colored: layers("painted", &[], "write_colored"),
            skinned: layers("painted", &[], "write_skinned"),
            coated: layers("coated", &[], "write_coated"),
            wires: layers("wires", &[], "write_wires"),
            beads: layers("dots", &[], "write_beads"),
            sprites: layout.raster_pipeline(gpu, &module, ("dots", &[]), Some(("add_sprites", &[adding][..])), None),
            from_sun: depth("from_sun"),
            coated_from_sun: layout.raster_pipeline::<wgpu::TextureFormat>(
                gpu,
                &module,
                ("coated_from_sun", &[]),
                Some(("let_sun_through", &[])),
                Some(MESH_DEPTH),
            ),
            from_behind: depth("from_behind"),
            clamped: smooth_sampler(gpu, wgpu::AddressMode::ClampToEdge),
            layout,
        }
    }

    /// Only reflections need the meshes' backs.
    pub fn record(&self, recorder: &mut Recorder, meshes: &MeshComputer, targets: &Targets, with_backs: bool) {
        let mut pass = recorder.raster("draw_meshes", &targets.mesh_layers.each_ref(), Some(&targets.mesh_depths));
        for drawn in meshes.drawn().filter(|(output, _)| output.style.drawing != Drawing::Sprites) {
            self.draw(&mut pass, meshes, targets, drawn);
        }
        drop(pass);
        let passes = [
            ("draw_mesh_shadows", &self.from_sun, &targets.mesh_shadows),
            ("draw_mesh_backs", &self.from_behind, &targets.mesh_backs),
        ];
        for (name, pipeline, depth) in passes.into_iter().take(1 + usize::from(with_backs)) {
            let mut pass = recorder.raster(name, &[], Some(depth));
            pass.set_bind_group(0, &self.view, &[]);
            for (output, mesh) in meshes.drawn().filter(|(output, _)| output.style.drawing == Drawing::Solid) {
                let first = mesh.surface.as_ref().and_then(|surface| surface.parts.first());
                let has_holes = output.style.coat.zip(first).is_some_and(|(coat, first)| {
                    first.part.skin.is_cut_out || coat.layer == Layer::Shadeless && coat.alpha < 1.0
                });
                if has_holes && depth == &targets.mesh_shadows {
                    pass.set_pipeline(&self.coated_from_sun);
                    pass.set_bind_group(1, &self.bind(meshes, targets, (output, mesh), first), &[]);
                } else {
                    pass.set_pipeline(pipeline);
                }
                draw_faces(&mut pass, mesh, None);
            }
        }
    }

    pub fn add_sprites(&self, recorder: &mut Recorder, meshes: &MeshComputer, targets: &Targets, lit: &TextureView) {
        let mut sprites = meshes.drawn().filter(|(output, _)| output.style.drawing == Drawing::Sprites).peekable();
        if sprites.peek().is_some() {
            let mut pass = recorder.raster_over("add_sprites", lit);
            sprites.for_each(|drawn| self.draw(&mut pass, meshes, targets, drawn));
        }
    }

    fn draw(
        &self,
        pass: &mut RenderPass,
        meshes: &MeshComputer,
        targets: &Targets,
        (output, mesh): (Output, &Computed),
    ) {
        let (style, has_extras) = (output.style, mesh.vertices.extras.is_some());
        let prepare = |pass: &mut RenderPass, pipeline, part| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.view, &[]);
            pass.set_bind_group(1, &self.bind(meshes, targets, (output, mesh), part), &[]);
        };
        match (style.drawing, &mesh.surface) {
            (Drawing::Solid, Some(surface)) if surface.parts.is_empty() => {
                prepare(pass, if has_extras { &self.colored } else { &self.plain }, None);
                draw_faces(pass, mesh, None);
            }
            (Drawing::Solid, Some(surface)) => {
                for skinned in &surface.parts {
                    prepare(pass, if style.coat.is_some() { &self.coated } else { &self.skinned }, Some(skinned));
                    draw_faces(pass, mesh, Some(skinned.part.triangles.clone()));
                }
            }
            (Drawing::Wires, Some(surface)) => {
                prepare(pass, &self.wires, None);
                pass.draw(0..3 * surface.face_count, 0..1);
            }
            (drawing, _) => {
                prepare(pass, if drawing == Drawing::Sprites { &self.sprites } else { &self.beads }, None);
                pass.draw(0..6 * mesh.count, 0..1);
            }
        }
    }

    fn bind(
        &self,
        MeshComputer { gpu, blanks, .. }: &MeshComputer,
        targets: &Targets,
        (output, mesh): (Output, &Computed),
        part: Option<&SkinnedPart>,
    ) -> BindGroup {
        let look = Look::new(output, mesh, part);
        let (uniform, blank) = (gpu.buffer_of("look", &[look], BufferUsages::UNIFORM), &blanks.to_read);
        let sampler = if output.style.coat.is_some() { &self.clamped } else { &blanks.repeating };
        let surface = mesh.surface.as_ref().map_or([blank; 2], |surface| [&surface.uvs, &surface.faces]);
        let buffers = [&uniform].into_iter().chain(mesh.vertices.buffers_or(blank)).chain(surface);
        let map = |index: usize| part.and_then(|skinned| skinned.maps[index].as_ref()).unwrap_or(&blanks.maps[index]);
        let mut resources: Vec<_> = buffers.map(Buffer::as_entire_binding).collect();
        resources.extend([map(0), map(1)].map(BindingResource::TextureView));
        resources.extend([BindingResource::Sampler(sampler), BindingResource::TextureView(&targets.depths)]);
        self.layout.bind(gpu, 1, &resources)
    }
}

/// All of them, unless some are given.
fn draw_faces(pass: &mut RenderPass, mesh: &Computed, faces: Option<Range<u32>>) {
    let Some(surface) = &mesh.surface else { return };
    let faces = faces.unwrap_or(0..surface.face_count);
    pass.set_vertex_buffer(0, mesh.vertices.positions.slice(..));
    pass.set_vertex_buffer(1, mesh.vertices.frames.slice(..));
    pass.set_index_buffer(surface.faces.slice(..), wgpu::IndexFormat::Uint32);
    pass.draw_indexed(3 * faces.start..3 * faces.end, 0, 0..1);
}
