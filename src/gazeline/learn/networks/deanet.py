"""DEANet (Gu, Wang, He, He and Wang, Engineering 7(6), 2021), section 3.3."""

import torch
from torch import Tensor, nn

from gazeline.core.errors import GazelineError
from gazeline.learn.networks.base import GazeNetwork, Scale, Trunk, convolution, halved
from gazeline.model.manifest import Inputs

VGG16_STAGES = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512))
IMAGENET_WEIGHTS = "timm/vgg16.tv_in1k"


class Vgg16(nn.Module):
    """VGG16's convolutions, which leave a 36x60 patch as 512 numbers."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 3
        for stage in VGG16_STAGES:
            for width in stage:
                layers += [nn.Conv2d(channels, width, 3, padding=1), nn.ReLU(inplace=True)]
                channels = width
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers)
        self.mean = nn.Buffer(
            255 * torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1), persistent=False
        )
        self.spread = nn.Buffer(
            255 * torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1), persistent=False
        )

    def forward(self, patch: Tensor) -> Tensor:
        planes = [patch] * 3 if patch.shape[1] == 1 else [patch[:, n : n + 1] for n in (2, 1, 0)]
        with halved(patch, self.training):
            maps = self.features((torch.cat(planes, 1) - self.mean) / self.spread)
        return maps.flatten(1).float()


def load_imagenet(network: GazeNetwork) -> None:
    """Downloads VGG16's weights, once, and starts every VGG16 of the network from them."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
    from safetensors import safe_open

    try:
        path = hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors")
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        raise GazelineError(
            f"Could not fetch {IMAGENET_WEIGHTS} from huggingface.co: {error}"
        ) from None
    with safe_open(path, "pt") as weights:
        for vgg in network.modules():
            if isinstance(vgg, Vgg16):
                vgg.load_state_dict({name: weights.get_tensor(name) for name in vgg.state_dict()})


def narrow_vgg(channels: int) -> nn.Module:
    """VGG's stages at a fraction of the width, with batch normalisation to train from scratch."""
    return Trunk(
        *convolution(channels, 32, size=5, stride=2),
        *convolution(32, 64, stride=2),
        *convolution(64, 64),
        nn.MaxPool2d(2),
        *convolution(64, 96),
        *convolution(96, 96),
        nn.MaxPool2d(2),  # 2 x 3
        nn.Flatten(),
    )


class Mirror(nn.Module):
    def forward(self, patch: Tensor) -> Tensor:
        return patch.flip(3)


class Branch(nn.Module):
    """One side of the Siamese pair."""

    def __init__(self, inputs: Inputs, small: bool) -> None:
        super().__init__()
        seen, eye, both, out = (576, 256, 128, 64) if small else (512, 1024, 512, 256)
        left = narrow_vgg(3 if inputs.colour else 1) if small else Vgg16()
        trunks = [left]
        if inputs.form != "one_eye":  # trained from scratch, one trunk learns faster than two
            trunks.append(nn.Sequential(Mirror(), left) if small else Vgg16())
        self.eyes = nn.ModuleList(
            nn.Sequential(trunk, nn.Linear(seen, eye), nn.BatchNorm1d(eye), nn.ReLU())
            for trunk in trunks
        )
        self.join = nn.Linear(len(self.eyes) * eye, both)
        both += 2 * inputs.head_pose
        self.mix = nn.Sequential(nn.BatchNorm1d(both), nn.ReLU(), nn.Linear(both, out), nn.ReLU())

    def forward(self, *given: Tensor) -> Tensor:
        seen = [eye(patch) for eye, patch in zip(self.eyes, given, strict=False)]
        return self.mix(torch.cat([self.join(torch.cat(seen, 1)), *given[len(seen) :]], 1))


class Difference(nn.Module):
    def __init__(self, small: bool) -> None:
        super().__init__()
        width = 64 if small else 256
        self.layers = nn.Sequential(
            nn.Linear(2 * width, 256),
            nn.ReLU(),
            nn.Dropout(0.1 if small else 0.5),  # the paper gives no rate
            nn.Linear(256, 2),
            Scale(0.2 if small else 1),
        )

    def forward(self, features: Tensor, reference: Tensor) -> Tensor:
        return self.layers(torch.cat([features, reference], 1))


def deanet(inputs: Inputs, small: bool) -> GazeNetwork:
    return GazeNetwork(Branch(inputs, small), differential=Difference(small))
