"""The encoder's frames on one core, beside PyTorch running the same layers on the same clips, unpadded."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from benchmarks.bench import Bench
from benchmarks.measure import seconds, show
from isoword.corpus.audio import read_utterances
from isoword.features.encoder import Encoder
from isoword.features.encoder.spectrum import SAMPLE_RATE
from isoword.features.encoder.weights import Source, folder_of

CLIPS = 200


def encoder_name(bench: Bench) -> str:
    return bench.config["features"]["encoder"] or "whisper-base"


def in_pytorch(encoder: Encoder) -> Callable[[np.ndarray], object]:
    """The modules of `transformers`, called one by one, since its `forward` insists on 30 seconds."""
    import torch
    from torch.nn.functional import gelu
    from transformers import WhisperFeatureExtractor, WhisperModel

    torch.set_num_threads(1)
    model = WhisperModel.from_pretrained(folder_of(Source(encoder.name, encoder.revision))).encoder.eval()
    extractor = WhisperFeatureExtractor(feature_size=model.config.num_mel_bins)

    @torch.inference_mode()
    def encode(samples: np.ndarray) -> object:
        mel = extractor(samples, sampling_rate=SAMPLE_RATE, padding=False, return_tensors="pt").input_features
        hidden = gelu(model.conv2(gelu(model.conv1(mel)))).transpose(1, 2)
        hidden = hidden + model.embed_positions.weight[: hidden.shape[1]]
        for layer in model.layers[: max(encoder.layers)]:
            hidden = layer(hidden, attention_mask=None)
        return hidden

    return encode


def run(bench: Bench) -> None:
    corpus, encoder = bench.corpus, Encoder.design(SAMPLE_RATE, encoder_name(bench))
    utterances = corpus.utterances[:: 1 + len(corpus.utterances) // CLIPS]
    clips = list(read_utterances(utterances, sample_rate=SAMPLE_RATE))
    audio_s = sum(map(len, clips)) / SAMPLE_RATE

    def cost_ms(encode: Callable[[np.ndarray], object]) -> float:
        return 1000 * seconds(lambda: [encode(clip) for clip in clips], bench.repeats) / audio_s

    ours = cost_ms(encoder)
    show(f"isoword, {max(encoder.layers)} layers", f"{ours:.1f} ms for a second of audio")
    if find_spec("torch") and find_spec("transformers"):
        theirs = cost_ms(in_pytorch(encoder))
        show("PyTorch", f"{theirs:.1f} ms, {theirs / ours:.1f} times as long")
    else:
        show("PyTorch", "left out: pip install torch transformers")
