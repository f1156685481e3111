"""Prints a model's vertices and faces as JSON, as trimesh reads them."""

import json
import sys

import trimesh

scene = trimesh.load_scene(sys.argv[1], process=False)
(model,) = scene.geometry.values()
faces = model.faces.tolist() if isinstance(model, trimesh.Trimesh) else []
print(json.dumps({"vertices": model.vertices.tolist(), "faces": faces}))
