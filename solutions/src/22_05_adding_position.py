# %% [markdown]
# # 22.5 Adding position
#
# We have one vector that says *what* a word is, and another that says *where* it is. The transformer combines them in the bluntest way there is: it adds them.
#
# That ought to worry you. Told that two numbers sum to 7, you cannot say what they were. Why does adding not ruin both the word and the position?
#
# **You will** add positions to a batch, see what that does to an attention score, weigh adding against concatenating, and measure when the word and the position can both be read back.
#
# **Time:** about 55 minutes.

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
# ## The sum
#
# A token with embedding $x$ at position $p$ enters the first layer as $x + \mathrm{PE}(p)$, so the encoding must be as wide as the embedding. This happens once, and no later layer is told the positions again. Here is "the cat sat down" at $d = 6$.

# %%
sentence = {
    "the": [0.5, -0.2, 0.8, 0.1, -0.3, 0.6],
    "cat": [0.3, 0.7, -0.1, 0.4, 0.5, -0.2],
    "sat": [-0.4, 0.3, 0.6, -0.5, 0.2, 0.1],
    "down": [0.2, -0.1, 0.4, 0.7, -0.6, 0.3],
}
content = np.array(list(sentence.values()))
stamped = posenc_lib.add_positions(content)

for word, row in zip(sentence, stamped, strict=True):
    print(f"{word:4}", *(f"{value:5.2f}" for value in row))

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Word and position share the same six channels", 1, 3, size=(10, 2.7), sharey=True)
for ax, (title, matrix) in zip(axes, [("embedding", content), ("+ encoding", stamped - content), ("= input to the first layer", stamped)], strict=True):
    plots.heatmap(ax, matrix, xlabel="channel", ylabel="", title=title, rows=[f"{p}: {word}" for p, word in enumerate(sentence)], limits=(-1.7, 1.7), digits=2)
axes[0].set_ylabel("position and word")
plots.show(fig)

# %% [markdown]
# Position 0 is not left alone: its sines are 0 but its cosines are 1, so "the" gains 1 in every odd channel.

# %% [markdown] tags=["exercise:add-positions"]
# Real code has two more things to handle. It works on a *batch* of several sentences at once. And the tokens need not start at position 0: a model that has written 100 tokens passes in only the newest, with an *offset* that says where it stands.
#
# `posenc_lib.sinusoidal(positions, d_model, base=base)` gives you the encoding.

# %% tags=["answer:add-positions"]
def add_positions(x, offset, base):
    ### BEGIN SOLUTION
    batch, length, d = x.shape
    return x + posenc_lib.sinusoidal(offset + np.arange(length), d, base=base)
    ### END SOLUTION

# %% [markdown]
# ## Dog bites man, again
#
# In [22.3](22_03_no_position.ipynb) the verb gave each noun the same weight in both orders, and both sentences pooled to the same vector. We change nothing in attention itself, only its input.

# %%
embedding = {"dog": [1, 0.2, 0.5], "bites": [0.3, 0.8, 0.1], "man": [0.5, 0.4, 0.9]}

for scale, label in [(0, "without position"), (1, "with position")]:
    print(label)
    for text in ["dog bites man", "man bites dog"]:
        x = posenc_lib.add_positions([embedding[word] for word in text.split()], scale=scale)
        output, weights = posenc_lib.attention(x, x, x)
        verb = dict(zip(text.split(), weights[1], strict=True))
        print(f"  {text}: bites → dog {verb['dog']:.4f}, → man {verb['man']:.4f}; pooled {output.mean(axis=0)}")

# %% [markdown]
# The two orders now differ. Attention is as blind to shuffled rows as ever, but the second sentence is no longer a shuffle of the first: "dog at 0" and "dog at 2" are different vectors.
#
# ## What the score sees
#
# Let the query come from a token with content $x_m$ and encoding $p_m = \mathrm{PE}(m)$, and the key from one with $x_n$ and $p_n$. (Here $m$ and $n$ are the positions, and each $p$ is a vector.) With the layer's trained matrices $W_Q$ and $W_K$, and leaving out the constant divisor, the score is
#
# $$\big((x_m + p_m)\,W_Q\big)\cdot\big((x_n + p_n)\,W_K\big) .$$
#
# Matrix products and dot products are both linear, so this multiplies out like $(a+b)(c+d)$. Each of the four terms can express a different kind of rule:
#
# | Query's part | Key's part | A rule that it could learn |
# |---|---|---|
# | content | content | a verb looks for nouns |
# | content | position | a question mark looks at the start of the text |
# | position | content | the first token looks for a verb |
# | position | position | every token looks at the one before it |

# %% [markdown] tags=["exercise:score-terms"]
# Multiply it out, and return the four terms in the order of the table. Vectors are rows here, so a projection is `vector @ matrix`.

# %% tags=["answer:score-terms"]
def score_terms(x_m, p_m, x_n, p_n, w_q, w_k):
    ### BEGIN SOLUTION
    query_parts = [x_m @ w_q, p_m @ w_q]
    key_parts = [x_n @ w_k, p_n @ w_k]
    return [q @ k for q in query_parts for k in key_parts]
    ### END SOLUTION

# %% [markdown]
# Here are the four terms for every pair of tokens in a longer sentence, with random embeddings and with $W_Q$ and $W_K$ set to the identity.

# %%
words = ["the", "dog", "saw", "the", "man", "and", "the", "man", "saw", "the", "dog", "run"]
rng = np.random.default_rng(0)
vectors = {word: rng.normal(size=64) / np.sqrt(2) for word in dict.fromkeys(words)}
parts = {"content": np.array([vectors[word] for word in words]), "position": posenc_lib.sinusoidal(np.arange(12), 64)}

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Content matches repeated words, and position matches neighbours", 1, 4, size=(10, 3.2), sharey=True)
for ax, (query, key) in zip(axes, [(a, b) for a in parts for b in parts], strict=True):
    image = plots.heatmap(ax, parts[query] @ parts[key].T, xlabel="key", ylabel="", title=f"{query} · {key}", rows=words, columns=words, limits=(-36, 36))
    ax.tick_params("x", rotation=90, labelsize=9)
axes[0].set_ylabel("query")
fig.colorbar(image, ax=axes, label="term of the score")
plots.show(fig)

# %% [markdown]
# With nothing trained, the two middle terms are faint noise. The last panel is constant along each diagonal, because $\mathrm{PE}(m)\cdot\mathrm{PE}(n)$ depends only on $m-n$. **Predict:** is that still so with other matrices in between?

# %%
w_q, w_k = rng.normal(size=(2, 64, 64)) / 8

for m, n in [(0, 2), (5, 7), (100, 102)]:
    p_m, p_n = posenc_lib.sinusoidal([m, n], 64)
    print(f"positions {m:3} and {n:3}: identity {p_m @ p_n:.2f}, random matrices {(p_m @ w_q) @ (p_n @ w_k):5.2f}")

# %% [markdown]
# No. The shift matrix of [22.4](22_04_sinusoidal.ipynb) shows that a model *can* learn to attend by offset, but nothing makes it do so. An added encoding gives **absolute** positions, and leaves the rest to training.
#
# ## Why not keep them apart?
#
# The obvious alternative is to *concatenate*: put the encoding in channels of its own, after the word's. Then nothing is mixed. But look at what the first matrix does with such a vector. Split the matrix into its upper rows $A$ and its lower rows $B$:
#
# $$\begin{bmatrix} x_m & p_m \end{bmatrix} \begin{bmatrix} A \\ B \end{bmatrix} = x_m A + p_m B .$$
#
# It adds them after all. Adding at the start is just the special case $A = B$.

# %%
encoding = posenc_lib.sinusoidal(np.arange(4), 6)
joined = np.concatenate([content, encoding], axis=1)
w = rng.normal(size=(6, 6))

print("added:", stamped.shape, " concatenated:", joined.shape)
print("same projection when A = B:", np.allclose(joined @ np.vstack([w, w]), stamped @ w))

# %% [markdown] tags=["exercise:concatenation-cost"]
# So concatenating buys some freedom, and pays in width, which a transformer carries through all its layers. An attention layer has four square matrices as wide as its input: for queries, keys, values and the output.
#
# Take embeddings of 768 channels. Count those weights (no biases) if the encoding is added, and if instead an encoding of 256 channels is concatenated. You may write your answers as arithmetic.

# %% tags=["answer:concatenation-cost"]
### BEGIN SOLUTION
layer_weights = {"add": 4 * 768**2, "concatenate": 4 * (768 + 256) ** 2}
### END SOLUTION

# %% [markdown]
# The cost grows with the square of the width. Going from 6 channels to 12, as we did above, would make four times the weights and four times the multiplications. Adding is free, provided that the sum can still be read.
#
# ## Reading the sum
#
# You cannot split 7 into its two parts. But if you know that one is a multiple of 5 and the other is 0, 1 or 2, you can. A sum can be undone when its parts come from known, small sets, and ours do: there are only so many words, and only so many positions.

# %% [markdown] tags=["exercise:recover-tokens"]
# Begin with the easy case, where the positions are known. The sums have been rounded, so nothing will match exactly: choose the nearest embedding, by Euclidean distance.

# %% tags=["answer:recover-tokens"]
def recover_tokens(y, positions, vocabulary, base):
    ### BEGIN SOLUTION
    x = y - posenc_lib.sinusoidal(positions, y.shape[1], base=base)
    distances = np.linalg.norm(x[:, None, :] - vocabulary, axis=-1)  # (L, V)
    return distances.argmin(axis=1)
    ### END SOLUTION

# %% [markdown]
# ## How loud should position be?
#
# A layer has a harder job than you had. It is told neither part, so when it listens for the word, the position is noise, and the other way round. It matters how loud each is.
#
# Each pair of channels gives $\sin^2 + \cos^2 = 1$ to the squared length of the encoding, and there are $d/2$ pairs. So, at every position,
#
# $$\lVert\mathrm{PE}(p)\rVert = \sqrt{d/2} .$$

# %%
np.linalg.norm(posenc_lib.sinusoidal([0, 1, 5000], 512), axis=1)

# %% [markdown]
# That is 16 at $d = 512$, while a freshly initialised embedding often has a length of about 1 or less. Is that a problem? Let us measure it.
#
# Make 500 random words of length 1. Put them at random positions below 100, and form $x + s\,\mathrm{PE}(p)$ for some *scale* $s$. Then try to read both parts, each without knowing the other: guess the word that has the largest dot product with the sum, and likewise the position. (As all our words have the same length, and so do all encodings, the largest dot product is also the nearest.)

# %%
def readable(scale, d):
    """The shares of words, and of positions, that are read back correctly."""
    rng = np.random.default_rng(0)
    vocabulary = rng.normal(size=(500, d))
    vocabulary /= np.linalg.norm(vocabulary, axis=1, keepdims=True)
    encodings = posenc_lib.sinusoidal(np.arange(100), d)
    positions = rng.integers(100, size=500)
    sums = vocabulary + scale * encodings[positions]  # row i holds word i
    word_guesses, position_guesses = (sums @ vocabulary.T).argmax(axis=1), (sums @ encodings.T).argmax(axis=1)
    return np.mean(word_guesses == np.arange(500)), np.mean(position_guesses == positions)

# %% [markdown]
# **Predict:** at $d = 512$, is there any scale at which both come back every time? Is it 1?

# %%
for scale in [0.01, 0.1, 1]:
    word_share, position_share = readable(scale, 512)
    print(f"scale {scale:4}: {word_share:4.0%} of words and {position_share:4.0%} of positions")

# %% [markdown]
# At scale 1 the encoding drowns the word, and at 0.01 the word drowns the encoding. In between, both come back. Slide through the range, and watch the picture on the right turn from "same word" to "nearby position".

# %% tags=["figure"]
from posenc_lib import plots

scales = [0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 2]
sweep = 100 * np.array([readable(scale, 512) for scale in scales])
wide = {word: np.random.default_rng(i).normal(size=512) / np.sqrt(512) for i, word in enumerate(vectors)}


def draw_scale(encoding_scale=0.1):
    word_share, position_share = sweep[scales.index(encoding_scale)]
    fig, (curves, table) = plots.figure(f"At scale {encoding_scale:g}, {word_share:.0f}% of words and {position_share:.0f}% of positions can be read back", 1, 2, size=(9, 3.7), width_ratios=[1.3, 1])
    curves.semilogx(scales, sweep[:, 0], "o-", label="words")
    curves.semilogx(scales, sweep[:, 1], "s--", label="positions", markersize=4)
    curves.axvline(encoding_scale, color="0.5")
    curves.set(xlabel="scale of the encoding", ylabel="read correctly (%)", title="d = 512, words of length 1")
    curves.legend(loc="center left")
    sums = posenc_lib.add_positions([wide[word] for word in words], scale=encoding_scale)
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    plots.heatmap(table, sums @ sums.T, xlabel="token", ylabel="token", title="which sums look alike?", rows=words, columns=words, limits=(0, 1), colorbar="cosine of the angle")
    table.tick_params("x", rotation=90)
    return fig


plots.explore(draw_scale, encoding_scale=scales)

# %% [markdown]
# Only the ratio of the two lengths matters, so we could as well turn the words up as the encoding down. The original transformer does so: it multiplies its embeddings by $\sqrt d$ before adding. For our words that is the same as a scale of $1/\sqrt d$. Let us try that rule at several widths.

# %%
for d in [8, 64, 512, 2048]:
    word_share, position_share = readable(1 / np.sqrt(d), d)
    print(f"d = {d:4}: {word_share:4.0%} of words and {position_share:4.0%} of positions")

# %% [markdown]
# With 8 channels most of both are lost. With 512 every word comes back, and most positions; with 2048, everything. Positions need more width than words, because neighbours have similar encodings and are easily taken for each other.
#
# Here is the answer to our opening worry: **adding works because the vectors are wide**. Take two unrelated vectors of length 1. Their dot product is a sum of $d$ terms of random sign, each about $1/d$ in size, so it is only about $1/\sqrt d$. With hundreds of channels they are nearly at right angles, and a dot product that listens for one hardly hears the other.
#
# Our reader was also a crude one. A trained model chooses its own embeddings, and can move them out of the directions that position uses most.
#
# ## What to remember
#
# - The encoding is added once, before the first layer, along the token axis and from the right offset.
# - A score then has four terms, pairing the content and position of the query with those of the key. Nothing makes it depend only on the offset.
# - Concatenating keeps the two apart, but widens every layer, at a cost that grows with the square of the width.
# - The encoding has length $\sqrt{d/2}$. If the embeddings are of a similar length and $d$ is large, both word and position can be read from the sum.
#
# The model learns its word vectors. Why not let it learn the position vectors too? Next: [22.6 Learned positions](22_06_learned.ipynb).
