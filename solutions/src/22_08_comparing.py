# %% [markdown]
# # 22.8 Comparing the schemes
#
# We now have three ways to tell a transformer where its tokens are: add waves, add a learned table, or turn the queries and keys. Which should you use? The usual answer is a table like this one.
#
# | | Sinusoidal | Learned | RoPE |
# |---|---|---|---|
# | Parameters | none | positions × width | none |
# | Defined past the training length | yes | no | yes |
# | Position is | absolute | absolute | relative |
# | Applied to | the embeddings, once | the embeddings, once | Q and K, in every layer |
# | Used by | the 2017 transformer | GPT-2, BERT | LLaMA, Mistral |
#
# The last row is a matter of record. The other four we can test, and one of them promises less than it seems to.
#
# **You will** establish those rows by running code, meet a fourth scheme, ALiBi, and then train six tiny transformers to see which still work on sequences longer than any they have seen.
#
# **Time:** about 55 minutes, of which the computer trains for about 20 seconds.

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
# ## What is stored, and where does it end?
#
# Take GPT-2's sizes, 1,024 positions of width 768, and ask each scheme for position 5,000. Two of them are formulas, with nothing to store.

# %%
table = posenc_lib.learned_table(1024, 768)
print(f"The table holds {table.size:,} parameters.\n")

print("sinusoidal:", posenc_lib.sinusoidal(5000, 768)[:4])
print("RoPE:      ", posenc_lib.rope(np.ones((1, 768)), 5000)[0, :4])
try:
    posenc_lib.lookup(table, 5000)
except ValueError as error:
    print("learned:   ", error)

# %% [markdown]
# ## Absolute or relative?
#
# To see what a scheme does to the scores, take content out of the picture: let a sentence be one word, repeated 16 times. Any pattern in its scores must then come from position. We give it to one attention head with random weights, under each scheme. The learned table is random too, and about as large as the waves.

# %%
rng = np.random.default_rng(3)
word = rng.normal(size=16)
w_q, w_k, w_v = rng.normal(size=(3, 16, 16)) / 4
small_table = posenc_lib.learned_table(32, 16, std=0.7)


def project(scheme, start=0):
    """Queries, keys and values for one word, repeated at 16 positions from `start`."""
    positions = start + np.arange(16)
    added = {"sinusoidal": posenc_lib.sinusoidal(positions, 16), "learned": small_table[positions]}
    x = np.tile(word, (16, 1)) + added.get(scheme, 0)
    q, k, v = x @ w_q, x @ w_k, x @ w_v
    if scheme == "RoPE":
        q, k = posenc_lib.rope([q, k], positions)
    return q, k, v


def head_scores(scheme, start=0):
    q, k, _ = project(scheme, start)
    return q @ k.T / 4

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Of the three, only RoPE gives the same score all along each diagonal", 1, 3, size=(9.5, 3))
for ax, scheme in zip(axes, ["sinusoidal", "learned", "RoPE"], strict=True):
    pattern = head_scores(scheme)
    plots.heatmap(ax, pattern - pattern.mean(), xlabel="key position", ylabel="query position", title=scheme, colorbar="score − mean" if scheme == "RoPE" else "")
plots.show(fig)

# %% [markdown] tags=["exercise:is-relative"]
# A scheme is **relative** if the score depends on where the two tokens are only through their offset, and **absolute** otherwise. Your eye can tell from the picture. Teach a function to.

# %% tags=["answer:is-relative"]
def is_relative(scores):
    ### BEGIN SOLUTION
    return np.allclose(scores[1:, 1:], scores[:-1, :-1])
    ### END SOLUTION

# %% [markdown]
# The sinusoidal picture may surprise you. The dot product of two *bare* encodings does depend only on their offset. But a score is made after the word has been added and the sum projected, and that spoils it.
#
# Here are two more measurements. The first is the same test in another form: how much do the scores change when the whole sentence moves 10 places along? The second asks whether position gets *out* of the head: how much do the outputs of the 16 identical words differ?

# %%
print("                change in      spread among")
print("               the scores       the outputs")
for scheme in ["sinusoidal", "learned", "RoPE"]:
    moved = np.abs(head_scores(scheme, start=10) - head_scores(scheme)).max()
    output, _ = posenc_lib.attention(*project(scheme))
    print(f"{scheme:11} {moved:13.4f} {np.ptp(output, axis=0).max():17.4f}")

# %% [markdown]
# An added encoding becomes part of the token's vector, so it travels on to later layers, and adding it once is enough. RoPE changes only the attention weights. Here they average 16 equal values, and no trace of position comes out. A later layer that wants offsets must turn its own queries and keys.
#
# ## A fourth scheme: ALiBi
#
# If all we want is for the score to depend on the offset, there is a blunter way. Leave the vectors alone, and subtract a penalty that grows with distance. For a query at $m$ and a key at $n \le m$,
#
# $$\text{score}(m, n) = \frac{q\cdot k}{\sqrt d} \;-\; s_h\,(m - n).$$
#
# This is **ALiBi**, attention with linear biases. Softmax exponentiates the scores, so every step back multiplies a key's weight by $e^{-s_h}$. Each head $h$ has a fixed slope $s_h$ of its own: with eight heads they are $\tfrac12, \tfrac14, \dots, \tfrac1{256}$. A model with no causal mask can penalise the distance $\lvert m-n\rvert$ in both directions, as on the left below.

# %% tags=["figure"]
from posenc_lib import plots

fig, (matrix, decay) = plots.figure("ALiBi favours near keys, and each head looks back a different distance", 1, 2, size=(9, 3.3), width_ratios=[1, 1.5])
plots.heatmap(matrix, posenc_lib.alibi_bias(8, 16)[0], xlabel="key position", ylabel="query position", title="slope 1/2, with no mask", limits=(-8, 0), colorbar="bias")
for slope, style in zip(posenc_lib.alibi_slopes(8)[::2], ["-", "--", "-.", ":"], strict=True):
    decay.plot(np.exp(-slope * np.arange(64)), style, label=f"slope 1/{1 / slope:.0f}")
decay.set(xlabel="distance back", ylabel="factor on the key's weight", title="four of the eight heads")
decay.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plots.show(fig)

# %% [markdown] tags=["exercise:alibi-bias"]
# A causal mask is also something added to the scores: $-\infty$ for each key in the future. So one array can do both jobs. Build it for all the heads at once.

# %% tags=["answer:alibi-bias"]
def causal_alibi(slopes, length):
    ### BEGIN SOLUTION
    distance = np.arange(length)[:, None] - np.arange(length)
    return np.where(distance >= 0, -slopes[:, None, None] * distance, -np.inf)
    ### END SOLUTION

# %% [markdown]
# ## Defined is not the same as working
#
# The table's second row is often put more boldly:
#
# > **Claim.** Sinusoidal encodings and RoPE extrapolate to sequences longer than those seen in training.
#
# We saw that both *return numbers* at position 5,000. Whether a trained model can use those numbers is a question for an experiment.
#
# **The task** is about the simplest that needs position: read random tokens, and at each step name the *previous* one. There are 16 different tokens, so a random guess is right one time in 16.
#
# **The model** is one causal attention layer, 64 wide, with 8 heads. We train it on sequences of 16 tokens, six times over, changing only the scheme. Besides our four there is `none`, with no encoding at all, and `hybrid`, which has a learned table for the first 16 positions and sinusoids after them. The `learned` table has 128 rows, so that it has something to return later.

# %% tags=["slow"]
from posenc_lib.models import tiny

models = {name: tiny.train(name) for name in tiny.ENCODINGS}

# %% tags=["slow"]
sample = np.random.default_rng(1).integers(16, size=(1, 16))
print(f"{'tokens':11}", *(f"{token:2}" for token in sample[0]), "  parameters")
for name, model in models.items():
    answers = model.logits(sample)[0].argmax(axis=-1)
    size = sum(weight.size for weight in model.weights.values())
    print(f"{name:11}  ·", *(f"{token:2}" for token in answers[1:]), f"{size:12,}")

# %% [markdown]
# A model that has learned the task repeats the top row, one place to the right. Five of them have. Now we will give them 128 tokens, eight times what they trained on.

# %% [markdown] tags=["exercise:accuracy-beyond"]
# First we need a fair way to score them. A long sequence begins with a short one, and in a causal model those first positions are no different from training. The test is what happens after them.

# %% tags=["answer:accuracy-beyond"]
def accuracy_beyond(guesses, tokens, training_length):
    ### BEGIN SOLUTION
    return np.mean(guesses[:, training_length:] == tokens[:, training_length - 1 : -1])
    ### END SOLUTION

# %% [markdown]
# We need a baseline too. Even without order, you can beat one in 16: name whichever of the earlier tokens has come up most often. Call that the **order-blind guess**.
#
# **Predict** before you run the next cells: which of the six will still be right at position 20? At position 100?

# %% tags=["slow"]
curves = {name: tiny.accuracy(model, 128) for name, model in models.items()}  # one number per position
blind = tiny.order_blind_accuracy(128)

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Five schemes learn the task, and only ALiBi still does it at eight times the length", 2, 3, size=(9.5, 5.2), sharex=True, sharey=True)
for ax, (name, curve), color in zip(axes.flat, curves.items(), plots.COLORS, strict=False):
    shade = ax.axvspan(0, 15.5, color="0.9", label="training length")
    (guess,) = ax.plot(100 * blind, "--", color="0.3", linewidth=1, label="order-blind guess")
    ax.plot(100 * curve, color=color, linewidth=2)
    ax.set(title=name, xlabel="position", ylabel="accuracy (%)", xlim=(0, 128), ylim=(0, 104), xticks=[0, 16, 32, 64, 96, 128])
    ax.label_outer()
axes[0, 0].legend(handles=[shade, guess])
plots.show(fig)

# %% tags=["slow"]
spans = {"1-15": slice(1, 16), "16-31": slice(16, 32), "16-63": slice(16, 64), "16-127": slice(16, 128)}


def report(rows):
    print(f"{'accuracy at positions':22}", *(f"{label:>7}" for label in spans))
    for name, curve in rows.items():
        print(f"{name:22}", *(f"{curve[span].mean():7.0%}" for span in spans.values()))


report({"order-blind guess": blind, **curves})

# %% [markdown]
# The last three columns are what your `accuracy_beyond` measures, on sequences of 32, 64 and 128 tokens.
#
# The claim does not survive. The sinusoidal model is perfect where it trained, and soon afterwards it is *worse* than the order-blind guess: it trusts vectors that it never learned to read. The spare rows of the learned table never had a gradient, and the hybrid's sinusoids are as new to it as noise. RoPE carries on to about twice its training length, and then it falls too.
#
# Notice how much the way of scoring matters. Here is the learned table on 32 tokens, scored both ways:

# %% tags=["slow"]
print(f"all positions:      {curves['learned'][1:32].mean():.0%}")
print(f"new positions only: {curves['learned'][16:32].mean():.0%}")

# %% [markdown]
# The first number sounds like a model that half works. It is the average of a perfect model and a random guess.
#
# ## Why does RoPE fail?
#
# RoPE cannot tell position 100 from position 10, and "one back" is the same offset at both. So what is new? Let us see where the query at position 127 puts its attention.

# %% tags=["figure"]
from posenc_lib import plots

long_texts = np.random.default_rng(0).integers(16, size=(16, 128))
fig, axes = plots.figure("RoPE's attention goes to far keys, at distances that training never showed it", 2, 1, size=(8.5, 4.4), sharex=True)
for ax, name, color in zip(axes, ["rope", "alibi"], plots.COLORS[4:], strict=False):
    by_distance = models[name].attention(long_texts)[:, :, -1, ::-1].mean(axis=(0, 1))
    ax.axvspan(-1, 15.5, color="0.9", label="distances seen in training")
    ax.bar(range(128), by_distance, color=color)
    ax.set(title=name, ylabel="mean weight", xlim=(-1, 128))
echoes = 1 + 2 * np.pi * np.arange(21)
axes[0].plot(echoes, np.zeros(21), "^", color="black", markersize=4, clip_on=False, label="1 + a multiple of 2π")
axes[0].legend(loc="upper left", bbox_to_anchor=(0.46, 1))
axes[1].set_xlabel("distance back from the query at position 127")
plots.show(fig)

# %% [markdown]
# The right key is at distance 1, and RoPE all but ignores it. Its fastest pair comes full circle every $2\pi$ positions, so to that pair, distances near $1 + 2\pi$, $1 + 4\pi$ and so on look just like 1. The slower pairs break the tie, but training only taught them to do so for distances below 16. Farther out, some of the impostors score higher than the real thing. ALiBi's attention, below it, simply fades with distance. Its heaviest key is the query's own token, which the model already knows and can discount, and the next heaviest is the answer.
#
# If that is right, then hiding the far keys should cure RoPE, with no more training. It should not cure the sinusoidal model, whose trouble is with the positions themselves. Let each query see only the last 16 tokens:

# %% tags=["slow"]
from dataclasses import replace

report({f"{name}, window 16": tiny.accuracy(replace(models[name], window=16), 128) for name in ["rope", "sinusoidal"]})

# %% [markdown]
# ### Explain: three curves
#
# In four or five sentences, explain why the sinusoidal model fails almost as soon as it passes the training length, why RoPE fails later, and why ALiBi does not fail here. Use the result with the window as evidence.

# %% [markdown] tags=["written:explain-the-curves:3"]
# ### BEGIN SOLUTION
# The sinusoidal model is given absolute positions, and from position 16 on, each query carries a vector that its weights were never fitted to; a window does not take that vector away, so it does not help. RoPE's scores depend only on offsets, so the previous token scores as it always did, but a longer sequence adds keys at offsets that training never constrained. Accuracy holds until some of those outscore the right key, and a window of 16 restores it because it removes exactly those offsets. ALiBi meets new distances too, but its penalty keeps growing with distance, so far keys get little weight. It acts as a soft window, which suits a task whose answer is always next door.
#
# *Rubric: 1 point for unseen absolute positions (sinusoidal); 1 point for unseen offsets, with the window as evidence (RoPE); 1 point for the growing penalty suppressing far keys (ALiBi).*
# ### END SOLUTION

# %% [markdown]
# ## So is ALiBi the best?
#
# Be suspicious of a benchmark with one task. "Name the previous token" rewards a taste for near keys, and that is all that ALiBi is. Let us ask for the token **three** back. **Predict:** how will the two relative schemes do, *inside* the training length?

# %% tags=["slow"]
three_back = {name: tiny.train(name, back=3) for name in ["rope", "alibi"]}
for name, model in three_back.items():
    print(f"{name}: {tiny.accuracy(model, 16)[3:].mean():.0%} at positions 3-15")
print(f"order-blind guess: {blind[3:16].mean():.0%}")

# %% [markdown]
# ALiBi has fallen to the order-blind guess. A penalty that only grows with distance can say "near", but it cannot peak at "exactly three back". RoPE's waves can.
#
# Keep the size of this experiment in mind, too. Deeper models, which we have not tested, have tricks that one layer lacks. With a causal mask, a first layer can work out roughly how many tokens it has seen and pass that on, so even `none` need not be order-blind in a deep model. And where RoPE gives way depends on the task and on the width of a head: try `tiny.accuracy(tiny.train("rope", n_heads=2), 128)`.
#
# What carries over is the method. Test past the training length, and score the new positions alone.
#
# ## Choosing

# %% [markdown] tags=["exercise:choose-for-length"]
# No scheme won everything, so the choice depends on the job.

# %% tags=["answer:choose-for-length"]
### BEGIN SOLUTION
scheme_for_length = "d"
### END SOLUTION

# %% [markdown] tags=["exercise:choose-for-direction"]
# The pictures of scores and biases near the top will help with this one.

# %% tags=["answer:choose-for-direction"]
### BEGIN SOLUTION
scheme_for_direction = "b"
### END SOLUTION

# %% [markdown]
# ## What to remember
#
# - Added encodings are absolute, and go in once. RoPE and ALiBi are relative, and act on the scores of every layer.
# - **Defined** past the training length does not mean **working** there. Absolute schemes meet new positions, and RoPE meets new offsets.
# - ALiBi lasts because it plays down far keys. For the same reason, it is poor at picking out one exact offset.
# - To test extrapolation, score only the new positions, compare with a baseline, and try more than one task.
#
# [Lab C](lab_c_long_context.ipynb) shows how real models stretch RoPE without a window. Next: [22.9 Takeaways](22_09_takeaways.ipynb).
