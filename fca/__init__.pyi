from .context.context import Context as Context
from .context.formats import read_context as read_context
from .context.formats import write_context as write_context
from .exploration.session import Exploration as Exploration
from .implications.basis import canonical_basis as canonical_basis
from .lattice.lattice import build_lattice as build_lattice
