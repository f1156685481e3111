//! A solid's faces and tables on the GPU. Each step is kept for as long as what it was made from.

use std::sync::Arc;

use glam::{U8Vec4, Vec2};
use wgpu::{Buffer, BufferUsages, TextureFormat, TextureView};

use super::blur::{Field, PLANES};
use super::kernels::{Kernels, Spot};
use crate::geometry::solid::{Base, Closing, Cuts, Sheet, Shell, links};
use crate::geometry::{Part, Skin, to_linear};
use crate::ops::picture::{Form, Shaping};
use crate::plan::solid::Order;
use crate::render::Gpu;
use crate::render::mesh::computed::{SkinnedPart, Surface, check_size, unique};
use crate::render::mesh::scratch::check_bytes;
use crate::render::mesh::store::texture;

pub struct Meshed {
    order: Order,
    pub base: Base,
    color: Option<TextureView>,
    normals: Option<[TextureView; 2]>,
}

pub struct Opened {
    sheet: Sheet,
    pub version: u64,
    pub count: u32,
    /// The greatest balloon height.
    pub peak: f32,
    pub spots: Buffer,
    pub links: Buffer,
}

pub struct Closed {
    pub lineage: u64,
    pub count: u32,
    pub layers: Buffer,
    pub links: Buffer,
    surface: Surface,
}

#[derive(Clone)]
pub struct Model {
    pub meshed: Arc<Meshed>,
    cuts: Cuts,
    pub closing: Closing,
    /// `None` if no island is left.
    pub mesh: Option<(Arc<Opened>, Arc<Closed>)>,
}

fn topology(base: &Base, shaping: &Shaping) -> (Cuts, Closing) {
    let closing = match shaping.form {
        _ if shaping.thickness == 0.0 || shaping.is_one_sided => Closing::Open,
        Form::Board | Form::Relief | Form::Slab => base.walls(shaping.thickness),
        Form::Camera | Form::DeepSlab => Closing::Walls(1),
        Form::Balloon | Form::DeepBalloon | Form::Mirrored => Closing::Pillow,
    };
    (base.cuts(shaping.cleanup_threshold, shaping.split_threshold), closing)
}

impl Model {
    /// Takes from `old`, which is of the same order, whatever still holds.
    pub fn new(gpu: &Gpu, old: Option<Self>, order: Order, shaping: &Shaping) -> Result<Self, String> {
        // They compile here, off the render thread.
        Kernels::of(gpu);
        let meshed =
            old.as_ref().map_or_else(|| Meshed::new(gpu, order).map(Arc::new), |old| Ok(old.meshed.clone()))?;
        let (cuts, closing) = topology(&meshed.base, shaping);
        // Refused before the slow part: the links are the largest table, with about seven entries a vertex.
        let sides = if closing == Closing::Open { 1 } else { 2 };
        check_bytes(gpu, (7 * size_of::<[u32; 2]>() * sides * meshed.base.spots.len()) as u64)?;
        let opened = match old.filter(|old| old.cuts == cuts) {
            Some(old) => old.mesh.map(|(opened, _)| opened),
            None => Sheet::new(&meshed.base, cuts).map(|sheet| Opened::new(gpu, sheet).map(Arc::new)).transpose()?,
        };
        let closed = opened.as_ref().map(|opened| Closed::new(gpu, &opened.sheet, closing, meshed.base.extent));
        Ok(Self { mesh: opened.zip(closed.transpose()?.map(Arc::new)), meshed, cuts, closing })
    }

    pub fn is_of(&self, order: &Order) -> bool {
        self.meshed.order == *order
    }

    pub fn fits(&self, shaping: &Shaping) -> bool {
        topology(&self.meshed.base, shaping) == (self.cuts, self.closing)
    }

    /// Whether it is closed in the right way, if perhaps with other cuts or rings.
    pub fn will_do_for(&self, shaping: &Shaping) -> bool {
        std::mem::discriminant(&topology(&self.meshed.base, shaping).1) == std::mem::discriminant(&self.closing)
    }

    pub fn surface(&self, (opened, closed): (&Opened, &Closed), shaping: &Shaping) -> Surface {
        let Meshed { base, color, normals, .. } = &*self.meshed;
        let (front, all) = (opened.sheet.faces.len() as u32, closed.surface.face_count);
        // A balloon's back is its front again. Any other's knows nothing of the front's normals.
        let mapped = match shaping.form {
            Form::Balloon | Form::Mirrored if !shaping.has_object_normals => all,
            _ => front,
        };
        let part = |(triangles, is_mapped): (std::ops::Range<u32>, bool)| {
            // Model files have no place for a map in object space.
            let exported = base.normals.as_ref().filter(|_| is_mapped && !shaping.has_object_normals);
            let skin = Skin {
                color: base.color.clone(),
                normals: exported.map(|[tangent, _]| tangent.clone()),
                is_cut_out: base.has_holes,
            };
            let map = normals.as_ref().filter(|_| is_mapped).map(|maps| &maps[usize::from(shaping.has_object_normals)]);
            SkinnedPart { part: Part { triangles, skin }, maps: [color.clone(), map.cloned()] }
        };
        let is_textured = color.is_some() && !shaping.has_vertex_colors;
        let ranges = [(0..mapped, true), (mapped..all, false)].into_iter();
        let parts = ranges.filter(|(range, _)| is_textured && !range.is_empty()).map(part).collect();
        Surface { parts, ..closed.surface.clone() }
    }
}

impl Meshed {
    fn new(gpu: &Gpu, order: Order) -> Result<Self, String> {
        let base = order.base()?;
        let color = base.color.as_ref().map(|picture| texture(gpu, picture, TextureFormat::Rgba8UnormSrgb));
        let normals = base.normals.as_ref().map(|[tangent, object]| {
            let upload = |picture| texture(gpu, picture, TextureFormat::Rgba8Unorm);
            let first = upload(tangent);
            [first.clone(), if Arc::ptr_eq(tangent, object) { first } else { upload(object) }]
        });
        Ok(Self { order, base, color, normals })
    }
}

/// The bytes that the fields up to `last` take.
pub fn field_bytes(last: Field, vertices: u32) -> u64 {
    (last as u64 + 1) * PLANES * size_of::<glam::Vec4>() as u64 * u64::from(vertices)
}

fn table<T: bytemuck::Pod>(gpu: &Gpu, label: &str, items: &[T]) -> Result<Buffer, String> {
    check_bytes(gpu, size_of_val(items) as u64).map(|()| gpu.buffer_of(label, items, BufferUsages::STORAGE))
}

impl Opened {
    fn new(gpu: &Gpu, sheet: Sheet) -> Result<Self, String> {
        let linear: [f32; 256] = std::array::from_fn(|level| to_linear(glam::Vec3::splat(level as f32 / 255.0)).x);
        let spots = sheet.spots.iter().map(|spot| Spot {
            point: spot.point,
            balloon: spot.balloon,
            color: U8Vec4::from(spot.color).truncate().to_array().map(|level| linear[usize::from(level)]).into(),
            place: spot.place,
            nearness: if spot.color[3] > 127 { spot.nearness } else { 0.0 },
            ..Spot::default()
        });
        let links = links::table(sheet.spots.len(), &sheet.faces, |spot| sheet.is_pinned[spot], |_, _| false);
        Ok(Self {
            version: unique(),
            count: sheet.spots.len() as u32,
            peak: sheet.spots.iter().map(|spot| spot.balloon).fold(1e-9, f32::max),
            spots: table(gpu, "spots", &Vec::from_iter(spots))?,
            links: table(gpu, "links", &links)?,
            sheet,
        })
    }
}

impl Closed {
    fn new(gpu: &Gpu, sheet: &Sheet, closing: Closing, extent: Vec2) -> Result<Self, String> {
        let Shell { vertices, faces } = Shell::new(sheet, closing);
        check_size(gpu, vertices.len() as u64, faces.len() as u64)?;
        let is_crease = |vertex: usize, face: usize| face >= 2 * sheet.faces.len() && vertices[vertex].1.fract() == 0.0;
        let links = links::table(vertices.len(), &faces, |_| false, is_crease);
        let layers: Vec<[u32; 2]> = vertices.iter().map(|&(spot, depth)| [spot, depth.to_bits()]).collect();
        let uvs: Vec<Vec2> =
            vertices.iter().map(|&(spot, _)| sheet.spots[spot as usize].place / extent + 0.5).collect();
        let surface = Surface {
            faces: gpu.buffer_of("faces", &faces, Surface::FACE_USAGE),
            untrimmed: None,
            face_count: faces.len() as u32,
            uvs: table(gpu, "uvs", &uvs)?,
            parts: Vec::new(),
        };
        let (layers, links) = (table(gpu, "layers", &layers)?, table(gpu, "links", &links)?);
        Ok(Self { lineage: unique(), count: vertices.len() as u32, layers, links, surface })
    }
}
