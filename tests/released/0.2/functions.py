"""The functions whose calls `workspace.db.gz` holds. An edit would make them other functions."""


def chain(bits):
    return float(sum((i + 1) * (bits[i] != bits[i + 1]) for i in range(len(bits) - 1)))


def brittle(bits):
    if bits[0] and bits[1]:
        raise ValueError("the first two clash")
    return float(sum((i + 1) * bit for i, bit in enumerate(bits)))


def bowl(x):
    if x[0] < -3:
        raise ValueError("too narrow")
    return float(abs(x[0] - 1) ** 1.5 + (x[1] + 2) ** 4 + (x[2] - x[0]) ** 2)
