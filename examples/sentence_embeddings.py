"""Sentence embeddings from all-MiniLM-L6-v2, in ONNX Runtime alone and with tenred's plugin.

Needs: pip install onnx onnxruntime huggingface_hub 'tokenizers>=1'. The first run downloads 90 MB.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper
from tokenizers import Tokenizer

import tenred.onnxruntime as plugin

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = ["A cat sleeps on the sofa.", "The kitten naps on a couch.", "Interest rates rose."]
TOLERANCE = 1e-5


def load_model() -> onnx.ModelProto:
    """The published model, then the mean over each sentence's tokens, scaled to length 1."""
    model = onnx.load(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
    node, tokens = helper.make_node, model.graph.output.pop().name
    model.graph.node.extend(
        [
            node("Cast", ["attention_mask"], ["mask"], to=TensorProto.FLOAT),
            node("Unsqueeze", ["mask"], ["weights"], axes=[2]),
            node("Mul", [tokens, "weights"], ["masked"]),
            node("ReduceSum", ["masked"], ["total"], "pool_total", axes=[1], keepdims=0),
            node("ReduceSum", ["weights"], ["count"], "pool_count", axes=[1], keepdims=0),
            node("Div", ["total", "count"], ["mean"]),
            node("ReduceL2", ["mean"], ["length"], "length", axes=[1]),
            node("Div", ["mean", "length"], ["embedding"]),
        ]
    )
    model.graph.output.append(helper.make_tensor_value_info("embedding", TensorProto.FLOAT, None))
    return model


def tokenize(sentences: list[str]) -> dict[str, Any]:
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    encoded = tokenizer.compile().encode_batch(sentences)
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    return {
        name: np.array([getattr(e, f) for e in encoded], np.int64) for name, f in fields.items()
    }


def run_with_plugin(model: bytes, feed: dict[str, Any]) -> tuple[Any, list[tuple[str, str]]]:
    """The embeddings, and from the profile, the operator and name of each node the plugin ran."""
    onnxruntime.register_execution_provider_library("tenred", plugin.get_library_path())
    devices = [d for d in onnxruntime.get_ep_devices() if d.ep_name == plugin.get_ep_name()]
    options = onnxruntime.SessionOptions()
    options.add_provider_for_devices(devices, {"claim": "all"})

    with tempfile.TemporaryDirectory() as folder:
        options.enable_profiling = True
        options.profile_file_prefix = f"{folder}/profile"
        session = onnxruntime.InferenceSession(model, options)
        (embeddings,) = session.run(None, feed)
        events = json.loads(Path(session.end_profiling()).read_text())
    return embeddings, [
        (event["args"]["op_name"], event["name"].removesuffix("_kernel_time"))
        for event in events
        if event.get("args", {}).get("provider") == plugin.get_ep_name()
    ]


def main() -> None:
    model, feed = load_model().SerializeToString(), tokenize(SENTENCES)
    (expected,) = onnxruntime.InferenceSession(model).run(None, feed)
    embeddings, nodes = run_with_plugin(model, feed)

    for op, name in nodes:
        print(f"  {op:<12}{name}")
    print("The plugin ran:", dict(Counter(op for op, _ in nodes)))
    for sentence, embedding in zip(SENTENCES, embeddings, strict=True):
        print(f"Similarity to the first: {embedding @ embeddings[0]:6.3f}  {sentence}")
    difference = np.abs(embeddings - expected).max()
    print(f"Largest difference from ONNX Runtime alone: {difference:.1e}")
    if not nodes or not difference <= TOLERANCE:
        sys.exit(f"The plugin must run, and agree within {TOLERANCE}")


if __name__ == "__main__":
    main()
