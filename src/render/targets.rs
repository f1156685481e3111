//! The textures that one frame passes through.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::UVec2;
use wgpu::StorageTextureAccess::{ReadWrite, WriteOnly};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::Gpu;
use super::kernel::Slot;

/// The side of the square of pixels that share a head start.
pub const TILE: u32 = 8;

pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub const FINISHED: TextureFormat = TextureFormat::Rgba8Unorm;
const DISTANCE: TextureFormat = TextureFormat::R32Float;
const PACKED: TextureFormat = TextureFormat::R32Uint;
pub const MESH_DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MESH_LAYERS: [TextureFormat; 3] =
    [TextureFormat::Rgba16Float, TextureFormat::Rgba8UnormSrgb, TextureFormat::Rg8Unorm];

pub const COMPUTED: TextureUsages = TextureUsages::STORAGE_BINDING.union(TextureUsages::COPY_SRC);
/// Sprites are drawn over the picture once it is lit.
const LIT: TextureUsages = COMPUTED.union(TextureUsages::RENDER_ATTACHMENT);

pub struct Targets {
    pub size: UVec2,
    head_starts: wgpu::Buffer,
    /// Linear light.
    pub picture: TextureView,
    /// The same with lamps and reflections.
    with_extras: OnceLock<TextureView>,
    /// Along the camera's axis; negative on a miss.
    pub depths: TextureView,
    normals: TextureView,
    lights: TextureView,
    pub mesh_depths: TextureView,
    /// At half the size.
    pub mesh_backs: TextureView,
    /// Normals, colours and finishes.
    pub mesh_layers: [TextureView; 3],
    pub mesh_shadows: TextureView,
    shadow_sampler: wgpu::Sampler,
    sampler: wgpu::Sampler,
}

/// Lets renderers take turns with one set of targets. Each frame is one submission, so they never meet in it.
#[derive(Clone, Default)]
pub struct SharedTargets(Arc<Mutex<Weak<Targets>>>);

impl SharedTargets {
    pub(super) fn of_size(&self, gpu: &Gpu, size: UVec2) -> Arc<Targets> {
        let mut newest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let targets = newest.upgrade().filter(|targets| targets.size == size);
        let targets = targets.unwrap_or_else(|| Arc::new(Targets::new(gpu, size)));
        *newest = Arc::downgrade(&targets);
        targets
    }
}

pub fn descriptor(size: UVec2, format: TextureFormat, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub fn texture(gpu: &Gpu, size: UVec2, format: TextureFormat, usage: TextureUsages) -> TextureView {
    gpu.device.create_texture(&descriptor(size, format, usage)).create_view(&Default::default())
}

/// A sampler that blends between texels and between levels.
pub fn filter(gpu: &Gpu, sideways: wgpu::AddressMode) -> wgpu::Sampler {
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: sideways,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

impl Targets {
    /// What the marcher binds, as `shaders/targets.wgsl` lists it.
    pub const SLOTS: &[Slot] = &[
        Slot::Write,
        Slot::Image(LIGHT, WriteOnly),
        Slot::Image(DISTANCE, ReadWrite),
        Slot::Image(PACKED, ReadWrite),
        Slot::Image(PACKED, ReadWrite),
        Slot::Texture { filterable: false },
        Slot::Texture { filterable: false },
        Slot::Texture { filterable: false },
        Slot::Texture { filterable: false },
        Slot::Texture { filterable: false },
        Slot::Texture { filterable: false },
        Slot::ShadowMap,
        Slot::Sampler(wgpu::SamplerBindingType::Comparison),
        Slot::Cube,
        Slot::FILTER,
    ];

    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let computed = |format| texture(gpu, size, format, COMPUTED);
        let drawn = |size, format| texture(gpu, size, format, TextureUsages::RENDER_ATTACHMENT);
        let tiles = squares(size, TILE).element_product();
        Self {
            size,
            head_starts: gpu.buffer("head starts", 4 * u64::from(tiles), BufferUsages::STORAGE),
            picture: texture(gpu, size, LIGHT, LIT),
            with_extras: OnceLock::new(),
            sampler: filter(gpu, wgpu::AddressMode::ClampToEdge),
            depths: computed(DISTANCE),
            normals: computed(PACKED),
            lights: computed(PACKED),
            mesh_depths: drawn(size, MESH_DEPTH),
            mesh_backs: drawn(squares(size, 2), MESH_DEPTH),
            mesh_layers: MESH_LAYERS.map(|format| drawn(size, format)),
            mesh_shadows: drawn(UVec2::splat((size.y * 2).clamp(256, 2048)), MESH_DEPTH),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
        }
    }

    pub fn with_extras(&self, gpu: &Gpu) -> &TextureView {
        self.with_extras.get_or_init(|| texture(gpu, self.size, LIGHT, LIT))
    }

    /// With `extras`, the picture is read and that is written in its place.
    pub fn resources<'a>(
        &'a self,
        surroundings: &'a TextureView,
        extras: Option<&'a TextureView>,
    ) -> Vec<BindingResource<'a>> {
        use BindingResource::{Sampler, TextureView};
        let [normals, colors, finishes] = &self.mesh_layers;
        let (written, read) = extras.map_or((&self.picture, normals), |extras| (extras, &self.picture));
        let mut resources = vec![self.head_starts.as_entire_binding()];
        resources.extend([written, &self.depths, &self.normals, &self.lights, read].map(TextureView));
        resources.extend(
            [&self.mesh_depths, normals, colors, finishes, &self.mesh_backs, &self.mesh_shadows].map(TextureView),
        );
        resources.extend([Sampler(&self.shadow_sampler), TextureView(surroundings), Sampler(&self.sampler)]);
        resources
    }
}

/// How many squares of this side cover `size`.
pub fn squares(size: UVec2, side: u32) -> UVec2 {
    (size + side - 1) / side
}

pub fn pixels_of(picture: &TextureView) -> UVec2 {
    UVec2::new(picture.texture().width(), picture.texture().height())
}

pub fn canvas(gpu: &Gpu, size: UVec2) -> TextureView {
    texture(gpu, size, FINISHED, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
}
