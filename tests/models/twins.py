"""Both papers' equations in plain NumPy, for one example at a time and with no padding."""

from types import SimpleNamespace

import jax
import numpy as np
from scipy.special import expit as sigmoid
from scipy.special import log_softmax, softmax

from amrjax.features.pieces import START
from amrjax.features.relations import SELF


def linear(p, x):
    return x @ p["kernel"] + p.get("bias", 0)


def standardise(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)


def norm(p, x):
    return standardise(x) * p["scale"] + p["bias"]


def embed(p, ids):
    return p["table"][ids] * np.sqrt(p["table"].shape[1])


def positions(length, width):
    angles = np.array(
        [[t / 10_000 ** (2 * i / width) for i in range(width // 2)] for t in range(length)]
    )
    return np.hstack([np.sin(angles), np.cos(angles)])


def attention(p, heads, x, memory, relations=None, causal=False):
    """Eqs. 1 and 2 of Bai et al.: each pair's relation joins its key and its value."""
    q, k, v = (
        np.split(linear(p[name], states), heads, -1)
        for name, states in [("query", x), ("key", memory), ("value", memory)]
    )
    out, weights = np.zeros((len(x), heads, q[0].shape[1])), np.zeros((heads, len(x), len(memory)))
    for h in range(heads):
        for i in range(len(x)):
            seen = i + 1 if causal else len(memory)
            keys, values = k[h][:seen], v[h][:seen]
            if relations is not None:
                keys = keys + relations[i] @ p["relation_key"]["kernel"].T
                values = values + relations[i] @ p["relation_value"]["kernel"]
            weights[h, i, :seen] = softmax(keys @ q[h][i] / np.sqrt(keys.shape[1]))
            out[i, h] = weights[h, i, :seen] @ values
    return linear(p["output"], out.reshape(len(x), -1)), weights.mean(0)


def feed_forward(p, x):
    return x + linear(p["output"], np.maximum(linear(p["hidden"], norm(p["norm"], x)), 0))


def layers(p, s):
    for index in range(s.layers):
        yield p["layers"] if s.share_layers else jax.tree.map(lambda w, i=index: w[i], p["layers"])


def transformer_encoder(p, s, x, relations=None):
    x = x + positions(len(x), s.width)
    for layer in layers(p, s):
        normed = norm(layer["norm"], x)
        x = x + attention(layer["attention"], s.heads, normed, normed, relations)[0]
        x = feed_forward(layer["feed_forward"], x)
    x = norm(p["norm"], x)
    return x, x.mean(0)


def lstm(gates, cell):
    i, o, f, u = np.split(gates, 4)
    cell = sigmoid(f) * cell + sigmoid(i) * np.tanh(u)
    return sigmoid(o) * np.tanh(cell), cell


def bilstm(p, x):
    def direction(p, x):
        hidden = cell = np.zeros(x.shape[1])
        for word in x:
            hidden, cell = lstm(linear(p["input"], word) + hidden @ p["recurrent"], cell)
            yield hidden

    forward, backward = list(direction(p["forward"], x)), list(direction(p["backward"], x[::-1]))
    return np.hstack([forward, backward[::-1]]), np.hstack([forward[-1], backward[-1]])


def grn(p, s, x, edges, cap):
    nodes = range(len(x))
    incoming = [[(a, r) for a, b, r, *_ in edges if b == j][: cap or None] for j in nodes]
    outgoing = [[(b, r) for a, b, r, *_ in edges if a == j][: cap or None] for j in nodes]

    for j in nodes:  # The self edge is not counted against the cap.
        incoming[j].append((j, 0))
        outgoing[j].append((j, 0))

    def edge_input(neighbours):
        total = sum(np.hstack([x[k], embed(p["roles"], role)]) for k, role in neighbours)
        return np.tanh(linear(p["edge"], total))

    hidden = cell = np.zeros_like(x)
    for _ in range(s.transitions):
        new = []
        for j in nodes:
            inputs = np.hstack([edge_input(incoming[j]), edge_input(outgoing[j])])
            states = np.hstack(
                [sum(hidden[k] for k, _ in side[j]) for side in (incoming, outgoing)]
            )
            new.append(lstm(linear(p["input"], inputs) + states @ p["recurrent"], cell[j]))
        hidden, cell = map(np.array, zip(*new, strict=True))
    return hidden, hidden.mean(0)


def encode(p, settings, features):
    """(states, summary) of each memory."""
    s, memories = settings.model, []
    if "source" in s.encoders:
        x, own = embed(p["pieces"], features["source"]), p["source_encoder"]
        memories.append(
            bilstm(own, x) if s.source_encoder == "lstm" else transformer_encoder(own, s, x)
        )
    own, nodes = p.get("graph_encoder"), features.get("nodes")
    if s.graph_encoder == "transformer":
        rows = features["relations"]
        relations = standardise((embed(p["relations"], rows) * (rows > 0)[..., None]).sum(2))
        memories.append(transformer_encoder(own, s, embed(p["pieces"], nodes), relations))
    elif s.graph_encoder == "grn":
        cap = settings.features.max_neighbours
        memories.append(grn(own, s, embed(p["nodes"], nodes), features["edges"], cap))
    elif s.graph_encoder == "lstm":
        memories.append(bilstm(own, embed(p["nodes"], nodes)))
    return memories


def lstm_decoder(p, s, memories, target):
    d, logits, attended = p["decoder"], [], []
    hidden, cell = np.split(np.tanh(linear(d["start"], memories[0][1])), 2)
    contexts = np.zeros(sum(states.shape[1] for states, _ in memories))
    for previous in [START, *target[:-1]]:
        x = linear(d["word_input"], embed(p["pieces"], previous)) + contexts @ d["context_input"]
        hidden, cell = lstm(np.hstack([x, hidden]) @ d["kernel"] + d["bias"], cell)
        reads = []
        for n, (states, _) in enumerate(memories):
            energies = np.tanh(linear(d[f"key_{n}"], states) + hidden @ d[f"query_{n}"])
            weights = softmax(energies @ d[f"score_{n}"][:, 0])
            reads.append(weights @ states)
        contexts = np.hstack(reads)
        output = linear(d["output"], np.hstack([hidden, contexts]))
        logits.append(output @ p["pieces"]["table"].T if s.tied_output else output)
        attended.append(weights)
    return SimpleNamespace(log_probs=log_softmax(logits, -1), attention=np.array(attended))


def biaffine(p, later, earlier):
    """Eq. 11: x U y + W [x ; y] + b, for each output."""
    x, y = linear(p["later"], later), linear(p["earlier"], earlier)
    u = p["bilinear"].reshape(len(x), -1, len(y))
    w = np.vstack([p["of_later"]["kernel"], p["of_earlier"]["kernel"]])
    return np.einsum("i,ioj,j->o", x, u, y) + np.hstack([x, y]) @ w + p["of_later"]["bias"]


def transformer_layers(p, s, memories, x):
    for layer in layers(p, s):
        normed = norm(layer["self_norm"], x)
        x = x + attention(layer["self_attention"], s.heads, normed, normed, causal=True)[0]
        for n, (states, _) in enumerate(memories):
            normed = norm(layer[f"cross_norm_{n}"], x)
            read, weights = attention(layer[f"cross_attention_{n}"], s.heads, normed, states)
            x = x + read
        x = feed_forward(layer["feed_forward"], x)
    return norm(p["norm"], x), weights


def gold_parse(features, t):
    """Word t's distribution over nodes, and its arcs as (weight, earlier position, label)."""
    nodes = [node for piece, node in features.get("links", ()) if piece == t] or [0]
    arcs = [(b, label) for a, b, label in features.get("arcs", ()) if a == t] or [(t, 0)]
    spread = np.bincount(nodes, minlength=len(features.get("nodes", [0]))) / len(nodes)
    return spread, [(1 / len(arcs), *arc) for arc in arcs]


def feedback(p, s, graph, target, nodes, arcs):
    """Eqs. 14 to 16."""
    d, total = p["decoder"], 0
    if s.node_feedback:
        total += linear(d["feedback"]["node"], nodes @ graph)
    if s.edge_feedback:
        shared = s.label_embeddings == "shared"
        table, first = (p["relations"], SELF) if shared else (d["labels"], 0)
        edge = sum(
            weight * np.hstack([embed(table, first + label), embed(p["pieces"], target[end])])
            for weight, end, label in arcs
        )
        total += linear(d["feedback"]["edge"], edge)
    return total


def transformer_decoder(p, s, memories, target, gold=None):
    """Word by word, with the feedback of the `gold` features or else with its own predictions."""
    d, inputs = p["decoder"], [embed(p["pieces"], START)]
    out = SimpleNamespace(arcs=np.zeros((len(target), len(target))), labels={})
    for t, word in enumerate(target):
        states, out.attention = transformer_layers(
            d, s, memories, inputs + positions(t + 1, s.width)
        )
        arcs = []
        if s.edge_prediction:
            heads = d["edges"]
            out.arcs[t, : t + 1] = softmax(
                [biaffine(heads["arc"], states[t], y)[0] for y in states]
            )
            arcs.append((out.arcs[t, t], t, 0))
            for end in range(t):
                out.labels[t, end] = softmax(biaffine(heads["label"], states[t], states[end]))
                arcs += [
                    (out.arcs[t, end] * x, end, n) for n, x in enumerate(out.labels[t, end], 1)
                ]
        parse = (out.attention[t], arcs) if gold is None else gold_parse(gold, t)
        inputs.append(embed(p["pieces"], word) + feedback(p, s, memories[-1][0], target, *parse))
    logits = states @ p["pieces"]["table"].T if s.tied_output else linear(d["output"], states)
    out.log_probs = log_softmax(logits, -1)
    return out


def read(system, features, target=None):
    """The example's own sentence with gold feedback, or `target` with predicted feedback."""
    p, s = jax.tree.map(lambda x: np.asarray(x, np.float64), system.params), system.settings.model
    memories = encode(p, system.settings, features)
    gold, target = (features, features["target"]) if target is None else (None, target)
    if s.decoder == "lstm":
        return lstm_decoder(p, s, memories, target)
    return transformer_decoder(p, s, memories, target, gold)
