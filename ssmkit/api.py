"""Everything that programs may rely on, as `ssmkit.<name>`."""

from ssmkit.errors import CancelledError, InputError
from ssmkit.exchange.exporting import export
from ssmkit.exchange.opening import open_model
from ssmkit.fitting.model import ParticleModel
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.transform import Transform
from ssmkit.inference.fit import Fit
from ssmkit.io.fits import read_fit, write_fit
from ssmkit.io.images import read_image, write_image
from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import read_model, write_model
from ssmkit.io.polydata import write_mesh
from ssmkit.io.transforms import read_transform, write_transform
from ssmkit.particles import Particles, correspond
from ssmkit.registration.pairwise import register
from ssmkit.shape.effects import Effect, shape_effect
from ssmkit.shape.merit import compactness, generalization, specificity
from ssmkit.shape.model import ShapeModel
from ssmkit.shape.posterior import Posterior, posterior
from ssmkit.study.particles import place_particles
from ssmkit.study.progress import Monitor, Progress
from ssmkit.study.reviews import Pin
from ssmkit.study.settings import Settings, Stage
from ssmkit.study.study import Study
from ssmkit.study.subject import Subject
from ssmkit.study.surfaces import read_surfaces

__all__ = [
    "CancelledError",
    "Effect",
    "Fit",
    "Image",
    "InputError",
    "Mesh",
    "Monitor",
    "ParticleModel",
    "Particles",
    "Pin",
    "Posterior",
    "Progress",
    "Settings",
    "ShapeModel",
    "Stage",
    "Study",
    "Subject",
    "Transform",
    "compactness",
    "correspond",
    "export",
    "generalization",
    "open_model",
    "place_particles",
    "posterior",
    "read_fit",
    "read_image",
    "read_mesh",
    "read_model",
    "read_surfaces",
    "read_transform",
    "register",
    "shape_effect",
    "specificity",
    "write_fit",
    "write_image",
    "write_mesh",
    "write_model",
    "write_transform",
]
