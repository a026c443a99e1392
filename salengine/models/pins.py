"""The exact files of the pretrained networks on the Hugging Face hub, so that a map is the same on every computer.

To pin another repository, add its commit (the name of its folder under `snapshots/` in the hub's cache) and the
`sha256sum` of each file that is read.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Pin:
    revision: str
    sha256: Mapping[str, str]
    """By file name."""


PINS = {
    "timm/vit_small_patch14_reg4_dinov2.lvd142m": Pin(
        "c04b5193082a8d5b0c4856c7937384a48136c5de",
        {WEIGHTS: "dca70548ecd7b03ffba6172c4db403014511b5ee6073f9fca72ba9e6e602a25d"},
    ),
    "timm/vit_base_patch14_reg4_dinov2.lvd142m": Pin(
        "3b06466a5548c52b8b98822e1390987695fcbf82",
        {WEIGHTS: "c24ecfb4a1d8ca79193f6b9efcffc461872a09ddac43a0931357e4802931a006"},
    ),
    "timm/vgg16.tv_in1k": Pin(
        "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
        {WEIGHTS: "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8"},
    ),
    "timm/resnet50.tv_in1k": Pin(
        "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
        {WEIGHTS: "5d061a3c593d795bfe682d9b152bafbcf550579873492def3515b46db1189888"},
    ),
    "timm/resnet50.a1_in1k": Pin(
        "767268603ca0cb0bfe326fa87277f19c419566ef",
        {WEIGHTS: "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"},
    ),
    "timm/resnet18.a1_in1k": Pin(
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        {WEIGHTS: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"},
    ),
    "facebook/sam2.1-hiera-tiny": Pin(
        "de431c4043854a71d8101e17995dfe596bf101a5",
        {WEIGHTS: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"},
    ),
    "facebook/detr-resnet-50": Pin(
        "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
        {
            WEIGHTS: "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
            "config.json": "e7bcf3992363f27717a863f14b193140ad2e41d4338ee012730e58a92cae17e6",
        },
    ),
    "google/siglip-base-patch16-224": Pin(
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        {
            WEIGHTS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
            "spiece.model": "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec",
            "tokenizer.json": "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
        },
    ),
    "google/owlvit-base-patch32": Pin(
        "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
        {
            WEIGHTS: "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
            "vocab.json": "e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349",
            "merges.txt": "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a",
        },
    ),
}
