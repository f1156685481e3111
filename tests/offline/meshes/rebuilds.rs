//! The operators that read a mesh's faces.

use glam::{Vec3, vec3};

use super::{Scene, area, assert_near, corners, normals, worst_alignment};

#[test]
fn subdividing_shares_edges_keeps_the_surface_and_stops_at_its_limit() {
    let mut scene = Scene::new(
        "globe = { op = 'sphere_mesh', segments = [12, 6] }
        fine = { op = 'subdivide', mesh = 'globe', levels = 2 }",
    );
    let (coarse, fine) = (scene.mesh("globe"), scene.mesh("fine"));
    assert_eq!((fine.positions.len(), fine.triangles.len()), (49 * 25, 16 * coarse.triangles.len()));
    assert!((area(&fine) - area(&coarse)).abs() < 1e-3 && worst_alignment(&fine) > 0.9);
    let dent = |places: Vec<Vec3>| places.iter().map(|place| (1.0 - place.length()).abs()).fold(0.0, f32::max);
    let flat = dent(scene.places("fine"));
    scene.set("fine/smooth", "1");
    assert!(dent(scene.places("fine")) < flat / 5.0);
    for (most, faces) in [("600", 576), ("0", 144), ("9999", 2304)] {
        scene.set("fine/max_faces", most);
        assert_eq!(scene.mesh("fine").triangles.len(), faces);
    }
    scene.set("globe/segments", "4 4");
    assert_eq!(scene.mesh("fine").positions.len(), 17 * 17);
}

#[test]
fn split_faces_are_flat_and_shrink_about_their_middles() {
    let mut scene = Scene::new(
        "ring = { op = 'torus_mesh', segments = 7 }
        shards = { op = 'split_faces', mesh = 'ring', shrink = 0.25, lift = 0.1 }",
    );
    let (ring, shards) = (scene.mesh("ring"), scene.mesh("shards"));
    let shard = |triangle| {
        let [a, b, c] = corners(&ring, triangle);
        [a, b, c].map(|corner| corner.lerp((a + b + c) / 3.0, 0.25) + 0.1 * (b - a).cross(c - a).normalize())
    };
    assert_near(&scene.places("shards"), ring.triangles.iter().flat_map(shard), 1e-5);
    assert!(worst_alignment(&shards) > 0.9999);
    assert!(shards.uvs.iter().eq(ring.triangles.as_flattened().iter().map(|&index| &ring.uvs[index as usize])));
}

#[test]
fn subdividing_follows_the_knobs_of_an_earlier_trim() {
    let mut scene = Scene::new(
        "sheet = { op = 'grid_mesh', segments = 4 }
        left = { op = 'select_vertices', mesh = 'sheet', volume = 'box', center = [-1, 0, 0], size = 1.01, fall_off = 0 }
        rest = { op = 'trim_faces', mesh = 'left' }
        finer = { op = 'subdivide', mesh = 'rest' }",
    );
    for (selected_above, left) in [("1", 4.0), ("0.9", 2.0), ("1", 4.0)] {
        scene.set("rest/selected_above", selected_above);
        assert!((area(&scene.mesh("finer")) - left).abs() < 1e-3, "{selected_above}");
    }
}

#[test]
fn trimming_leaves_out_selected_and_long_faces() {
    let mut scene = Scene::new(
        "sheet = { op = 'grid_mesh', segments = 4 }
        left = { op = 'select_vertices', mesh = 'sheet', volume = 'box', center = [-1, 0, 0], size = 1.01, fall_off = 0 }
        rest = { op = 'trim_faces', mesh = 'left' }",
    );
    for (address, value, faces) in
        [("longest_edge", "0.71", 32), ("selected_above", "0.9", 16), ("longest_edge", "0.7", 0)]
    {
        scene.set(&format!("rest/{address}"), value);
        assert_eq!(scene.mesh("rest").triangles.len(), faces);
    }
}

#[test]
fn recomputed_normals_weigh_by_area_and_weld_seams_but_not_edges() {
    let mut scene = Scene::new(
        "ring = { op = 'torus_mesh', segments = [12, 8] }
        bent = { op = 'deform_mesh', mesh = 'ring', twist = 25, taper = 0.3 }
        smooth = { op = 'recompute_normals', mesh = 'bent', weld = false }
        cube = { op = 'box_mesh', segments = 2 }
        sharp = { op = 'recompute_normals', mesh = 'cube' }",
    );
    let (bent, mut sums) = (scene.mesh("bent"), vec![Vec3::ZERO; 13 * 9]);
    for triangle in &bent.triangles {
        let [a, b, c] = corners(&bent, triangle);
        triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    let unwelded = scene.mesh("smooth");
    assert_near(&normals(&unwelded), sums.iter().map(|sum| sum.normalize()), 1e-4);
    assert_eq!(unwelded.positions, bent.positions);
    scene.set("smooth/weld", "true");
    let welded = normals(&scene.mesh("smooth"));
    assert_near(&[welded[13], welded[25]], [(sums[13] + sums[25]).normalize(); 2], 1e-4);
    assert!(worst_alignment(&scene.mesh("sharp")) > 0.9999);
}

#[test]
fn scattered_points_go_by_area_and_keep_their_places() {
    let mut scene = Scene::new(
        "crate = { op = 'box_mesh', size = [1, 2, 4], segments = 1 }
        dust = { op = 'scatter_points', mesh = 'crate', count = 2800 }",
    );
    let (places, normals) = (scene.places("dust"), normals(&scene.mesh("dust")));
    for (axis, half, count) in [(Vec3::X, 0.5, 800), (Vec3::Y, 1.0, 400), (-Vec3::Z, 2.0, 200)] {
        let side: Vec<Vec3> =
            places.iter().zip(&normals).filter(|(_, normal)| normal.dot(axis) > 0.99).map(|(p, _)| *p).collect();
        assert!(side.len().abs_diff(count) < 6 && side.iter().all(|place| (place.dot(axis) - half).abs() < 1e-5));
        assert!((side.iter().sum::<Vec3>() / count as f32).abs_diff_eq(axis * half, 0.1));
    }
    scene.set("dust/count", "100");
    scene.set("crate/size", "2 2 2");
    assert_near(&scene.places("dust"), places[..100].iter().map(|place| place * vec3(2.0, 1.0, 0.5)), 1e-5);
}

#[test]
fn instances_take_each_points_place_turn_size_and_colour() {
    let mut scene = Scene::new(
        "tile = { op = 'grid_mesh', segments = 1 }
        posts = { op = 'ring_points', count = 4, radius = 3, color = '#00ff00' }
        all = { op = 'instance_mesh', mesh = 'tile', points = 'posts', size = 0.6, size_factor = 'f2' }",
    );
    let (tile, all) = (scene.places("tile"), scene.mesh("all"));
    let copy = |index: u8| {
        let turn = glam::Quat::from_rotation_y(f32::from(index) * std::f32::consts::FRAC_PI_2);
        tile.iter().map(move |corner| turn * (corner * 0.2 * f32::from(index) + Vec3::Z * 3.0))
    };
    assert_near(&scene.places("all"), (0..4).flat_map(copy), 1e-4);
    assert!(all.triangles.len() == 8 && (area(&all) - 0.16 * 14.0).abs() < 1e-3 && all.colors == [Vec3::Y; 16]);
}
