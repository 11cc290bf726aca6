"""Spanning trees the slow and obvious way."""

import itertools

import networkx as nx
import numpy as np

from genbits.spaces.trees.graph import Graph


def edge_list(graph):
    return list(itertools.combinations(range(graph.vertices), 2)) if graph.listed is None else graph.listed.T.tolist()


def labels(vertices, edges):
    label = list(range(vertices))
    for a, b in edges:
        label = [label[a] if old == label[b] else old for old in label]
    return label


def rank(vertices, edges):
    return vertices - len(set(labels(vertices, edges)))


def all_trees(graph):
    edges = edge_list(graph)
    size = rank(graph.vertices, edges)
    choices = itertools.combinations(range(len(edges)), size)
    trees = [ids for ids in choices if rank(graph.vertices, [edges[j] for j in ids]) == size]
    matrix = np.zeros((len(trees), len(edges)), bool)
    np.put_along_axis(matrix, np.array(trees, int).reshape(len(trees), size), True, 1)
    return matrix


def textbook_sets(algorithm, graph, trees, order, root=0):
    """Which trees remain after each step, for edges that are cheapest first in `order`."""
    edges, n = edge_list(graph), graph.vertices
    sets, size = [np.ones(len(trees), bool)], trees[0].sum()
    if algorithm == "reverse-delete":
        for edge in order[::-1]:
            if (without := sets[-1] & ~trees[:, edge]).any():
                sets.append(without)
        return sets
    reached, roots = set(), [(root + offset) % n for offset in range(n)]
    while len(sets) <= size:
        if algorithm == "kruskal":
            usable = [edge for edge in order if (sets[-1] & trees[:, edge]).sum() > 0 and edge not in reached]
            reached.add(usable[0])
        elif usable := [edge for edge in order if len(reached & set(edges[edge])) == 1]:
            reached |= set(edges[usable[0]])
        else:
            reached.add(next(vertex for vertex in roots if vertex not in reached))
            continue
        sets.append(sets[-1] & trees[:, usable[0]])
    return sets


def log_count(vertices, edges, contracted=()):
    """By one determinant. The graph must be connected, or the result is -inf."""
    label = np.unique(labels(vertices, contracted), return_inverse=True)[1]
    laplacian = np.zeros((label.max() + 1,) * 2)
    for a, b in label[np.array(edges)]:
        np.add.at(laplacian, ([a, b, a, b], [a, b, b, a]), [1, 1, -1, -1])
    return np.linalg.slogdet(laplacian[1:, 1:])[1]


def from_networkx(network):
    network = nx.convert_node_labels_to_integers(network)
    return Graph(len(network), np.array(list(network.edges), np.int64).reshape(-1, 2).T.copy())
