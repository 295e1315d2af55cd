"""Line diagrams of concept lattices: layouts, labels, figures and saved documents."""
