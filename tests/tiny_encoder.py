"""A Whisper model with random weights, small enough to make in every test and saved as transformers would."""

import json

import numpy as np

CONFIG = {
    "model_type": "whisper",
    "d_model": 32,
    "encoder_layers": 3,
    "encoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "num_mel_bins": 80,
    "max_source_positions": 60,
}


def random_tensors(seed=0):
    rng, width, wide = np.random.RandomState(seed), CONFIG["d_model"], CONFIG["encoder_ffn_dim"]
    shapes = {"conv1": (width, 80, 3), "conv2": (width, width, 3), "layer_norm": (width,)}
    for n in range(CONFIG["encoder_layers"]):
        shapes |= {f"layers.{n}.self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")}
        shapes |= {f"layers.{n}.{part}_layer_norm": (width,) for part in ("self_attn", "final")}
        shapes |= {f"layers.{n}.fc1": (wide, width), f"layers.{n}.fc2": (width, wide)}
    tensors = {"embed_positions.weight": rng.normal(0, 0.1, (CONFIG["max_source_positions"], width))}
    for name, shape in shapes.items():
        mean, deviation = (1, 0.2) if name.endswith("norm") else (0, np.prod(shape[1:]) ** -0.5)
        tensors[f"{name}.weight"] = rng.normal(mean, deviation, shape)
        if not name.endswith("k_proj"):
            tensors[f"{name}.bias"] = rng.normal(0, 0.1, shape[0])
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def save_encoder(folder, tensors=None, *, prefix="model.encoder.", **config):
    from safetensors.numpy import save_file

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(CONFIG | config))
    named = {prefix + name: tensor for name, tensor in (tensors or random_tensors()).items()}
    save_file(named, folder / "model.safetensors")
    return folder
