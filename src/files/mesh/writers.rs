//! Writes PLY and OBJ, with normals, UVs and any colours.

use std::io::{Result, Write};

use glam::Vec3;

use crate::geometry::{Mesh, to_srgb};

pub fn ply(file: &mut dyn Write, mesh: &Mesh) -> Result<()> {
    writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {}", mesh.positions.len())?;
    for property in ["x", "y", "z", "nx", "ny", "nz", "s", "t"] {
        writeln!(file, "property float {property}")?;
    }
    if !mesh.colors.is_empty() {
        writeln!(file, "property uchar red\nproperty uchar green\nproperty uchar blue")?;
    }
    if !mesh.triangles.is_empty() {
        writeln!(file, "element face {}\nproperty list uchar uint vertex_indices", mesh.triangles.len())?;
    }
    writeln!(file, "end_header")?;
    for (index, position) in mesh.positions.iter().enumerate() {
        let (normal, uv) = (mesh.frames[index].axes().z_axis, mesh.uvs[index]);
        let row = [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y];
        file.write_all(row.map(f32::to_le_bytes).as_flattened())?;
        if let Some(&color) = mesh.colors.get(index) {
            file.write_all(&(to_srgb(color) * 255.0).round().as_u8vec3().to_array())?;
        }
    }
    for triangle in &mesh.triangles {
        file.write_all(&[3])?;
        file.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}

pub fn obj(file: &mut dyn Write, mesh: &Mesh) -> Result<()> {
    for (index, position) in mesh.positions.iter().enumerate() {
        write!(file, "v {} {} {}", position.x, position.y, position.z)?;
        match mesh.colors.get(index).copied().map(to_srgb) {
            Some(Vec3 { x, y, z }) => writeln!(file, " {x:.4} {y:.4} {z:.4}")?,
            None => writeln!(file)?,
        }
    }
    mesh.uvs.iter().try_for_each(|uv| writeln!(file, "vt {} {}", uv.x, uv.y))?;
    for Vec3 { x, y, z } in mesh.frames.iter().map(|frame| frame.axes().z_axis) {
        writeln!(file, "vn {x:.6} {y:.6} {z:.6}")?;
    }
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|index| index + 1)) {
        writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    Ok(())
}
