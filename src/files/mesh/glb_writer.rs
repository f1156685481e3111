//! Writes GLB, with tangents, colours and pictures.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Cursor, Write};
use std::sync::Arc;

use bytemuck::Pod;
use glam::vec2;
use serde_json::{Value, json};

use crate::geometry::{Mesh, Part, Picture, Skin};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const POINTS: u32 = 0;

/// The binary chunk, and the lists that describe it.
#[derive(Default)]
struct Contents {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<Value>,
    image_of: HashMap<*const Picture, usize>,
}

impl Contents {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: Pod>(&mut self, component: u32, items: impl Iterator<Item = T>) -> usize {
        let items: Vec<T> = items.collect();
        let (view, kind) =
            (self.view(bytemuck::cast_slice(&items)), ["SCALAR", "VEC2", "VEC3", "VEC4"][size_of::<T>() / 4 - 1]);
        self.accessors
            .push(json!({ "bufferView": view, "componentType": component, "count": items.len(), "type": kind }));
        self.accessors.len() - 1
    }

    /// Each image has a texture of the same index.
    fn texture(&mut self, picture: &Arc<Picture>) -> io::Result<Value> {
        if !self.image_of.contains_key(&Arc::as_ptr(picture)) {
            let mut png = Cursor::new(Vec::new());
            picture.levels[0].write_to(&mut png, image::ImageFormat::Png).map_err(io::Error::other)?;
            let view = self.view(png.get_ref());
            self.image_of.insert(Arc::as_ptr(picture), self.images.len());
            self.images.push(json!({ "bufferView": view, "mimeType": "image/png" }));
        }
        Ok(json!({ "index": self.image_of[&Arc::as_ptr(picture)] }))
    }

    fn material(&mut self, skin: &Skin) -> io::Result<Value> {
        let mode = if skin.is_cut_out { "MASK" } else { "OPAQUE" };
        let mut material =
            json!({ "doubleSided": true, "alphaMode": mode, "pbrMetallicRoughness": { "metallicFactor": 0 } });
        if let Some(picture) = &skin.color {
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(picture)?;
        }
        if let Some(picture) = &skin.normals {
            material["normalTexture"] = self.texture(picture)?;
        }
        Ok(material)
    }

    fn attributes(&mut self, mesh: &Mesh) -> Value {
        let positions = self.accessor(FLOAT, mesh.positions.iter().map(|position| position.truncate()));
        for (key, corner) in ["min", "max"].into_iter().zip(mesh.bounds) {
            self.accessors[positions][key] = json!(corner.to_array());
        }
        let mut attributes = json!({
            "POSITION": positions,
            "NORMAL": self.accessor(FLOAT, mesh.frames.iter().map(|frame| frame.axes().z_axis)),
            "TANGENT": self.accessor(FLOAT, mesh.frames.iter().map(|frame| frame.axes().x_axis.extend(frame.0.w.signum()))),
            "TEXCOORD_0": self.accessor(FLOAT, mesh.uvs.iter().map(|uv| vec2(uv.x, 1.0 - uv.y))),
        });
        if !mesh.colors.is_empty() {
            attributes["COLOR_0"] = self.accessor(FLOAT, mesh.colors.iter().copied()).into();
        }
        attributes
    }
}

pub fn write(file: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    let (mut contents, mut primitives, mut materials) = (Contents::default(), Vec::new(), Vec::new());
    let attributes = contents.attributes(mesh);
    let whole = [Part { triangles: 0..mesh.triangles.len() as u32, skin: Skin::default() }];
    for Part { triangles, skin } in if mesh.parts.is_empty() { &whole } else { &mesh.parts[..] } {
        let primitive = primitives.push_mut(json!({ "attributes": attributes }));
        let indices = mesh.triangles[triangles.start as usize..triangles.end as usize].as_flattened();
        if indices.is_empty() {
            primitive["mode"] = POINTS.into();
        } else {
            primitive["indices"] = contents.accessor(UNSIGNED_INT, indices.iter().copied()).into();
        }
        if !skin.is_bare() {
            primitive["material"] = materials.len().into();
            materials.push(contents.material(skin)?);
        }
    }
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Stairwell" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": primitives }],
        "buffers": [{ "byteLength": contents.binary.len() }],
        "bufferViews": contents.views,
        "accessors": contents.accessors,
    });
    // The format forbids empty lists.
    if !materials.is_empty() {
        document["textures"] = (0..contents.images.len()).map(|source| json!({ "source": source })).collect();
        (document["materials"], document["images"]) = (materials.into(), contents.images.into());
    }
    // The library works out the length itself.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb =
        gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(Cow::Owned(contents.binary)) };
    glb.to_writer(file).map_err(io::Error::other)
}
