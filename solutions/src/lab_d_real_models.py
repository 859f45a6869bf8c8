# %% [markdown]
# # Lab D: Real models
#
# Every encoding so far has lived in a toy. What does a real model learn when it is given an empty position table? And is the RoPE that you wrote really the one inside a language model? There is a direct way to find out: take the model's own RoPE out, and put yours in.
#
# **You will** look inside GPT-2's position table, run SmolLM2-135M on your own RoPE, convert its checkpoint as the people who port models do, and measure what common faults cost.
#
# **Time:** about 60 minutes.
#
# **Downloads:** 3 MB of GPT-2 and 271 MB for SmolLM2, once, from huggingface.co. They need the course's `models` extra (`uv run --extra models posenc lab`) and about 1 GB of memory.
#
# **No network, or no extra?** Every exercise works without the models. The cells that need one will say so, and you can read their results in the solved notebook (`posenc lab --solutions`).

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint, judge

np.set_printoptions(precision=4, suppress=True)

# %%
DOWNLOAD = True  # False uses only what is already on this computer
GPT2_FOLDER = None  # or the path of a folder that holds GPT-2's model.safetensors
SMOLLM_FOLDER = None  # or one with SmolLM2's config.json, tokenizer.json and model.safetensors

# %% [markdown]
# ## What GPT-2 learned about position
#
# GPT-2 uses the learned table of [22.6](22_06_learned.ipynb). It began as random numbers, and nothing told it that row 501 comes after row 500. The checkpoint is 548 MB, but the header of the file says where each tensor lies, so we can fetch the table alone.

# %% tags=["slow"]
from posenc_lib.models import gpt2, smollm
from posenc_lib.models.downloads import Unavailable

try:
    table = gpt2.position_table(GPT2_FOLDER, download=DOWNLOAD)
    print(f"{table.shape[0]} positions, {table.shape[1]} channels")
except Unavailable as reason:
    table = None
    print(reason)

# %% [markdown]
# **Predict:** will neighbouring rows be alike? We compare every row with every other by the cosine of the angle between them, and look at their lengths too.

# %% tags=["figure"]
from posenc_lib import plots

if table is None:
    print("Skipped: this needs GPT-2's table.")
else:
    lengths = np.linalg.norm(table, axis=1)
    directions = table / lengths[:, None]
    fig, (left, right) = plots.figure("Training made GPT-2's table smooth, apart from its two ends", 1, 2, size=(9, 3.7))
    plots.heatmap(left, directions @ directions.T, xlabel="position", ylabel="position", limits=(-1, 1), colorbar="cosine between the rows")
    fig.get_layout_engine().set(wspace=0.12)
    right.plot(lengths)
    for p, side in [(0, 1), (len(table) - 1, -1)]:
        right.plot(p, lengths[p], "o", color=plots.COLORS[1])
        right.text(p + 30 * side, lengths[p], f"row {p}: {lengths[p]:.2f}", ha="left" if side > 0 else "right", va="center")
    right.set(xlabel="position", ylabel="length of the row")
    plots.show(fig)

# %% [markdown]
# Neighbours point almost the same way, and the bands beside the diagonal show similarity falling and then rising again, as it does for waves. Two rows stand apart. Row 0 is far longer than the rest, so the first token of a text is marked loudly. The last row is tiny, which suggests that training never used it.
#
# The table has 768 channels. How many does it need? Picture its rows as a cloud of points, and subtract the mean row to centre the cloud. Its **principal components** are perpendicular directions, in order of how far the cloud spreads along them. The singular value decomposition finds them: the variance along component $j$ is proportional to $s_j^2$, the square of the $j$-th singular value of the centred table.

# %% [markdown] tags=["exercise:variance-shares"]
# `np.linalg.svd(matrix, compute_uv=False)` returns the singular values of a matrix, largest first.

# %% tags=["answer:variance-shares"]
def variance_shares(table):
    ### BEGIN SOLUTION
    variances = np.linalg.svd(table - table.mean(axis=0), compute_uv=False) ** 2
    return variances / variances.sum()
    ### END SOLUTION

# %% [markdown]
# **Predict:** how many components hold 90% of the variance of GPT-2's table? For scale, we ask the same of a random table and a sinusoidal one of the same size. (This cell takes another route to the same numbers, through the covariance matrix.)

# %% tags=["slow"]
tables = {"random": posenc_lib.learned_table(1024, 768), "sinusoidal": posenc_lib.sinusoidal(np.arange(1024), 768)}
if table is not None:
    tables["GPT-2"] = table

for name, rows in tables.items():
    spread = np.linalg.eigvalsh(np.cov(rows.T))[::-1]
    needed = 1 + np.searchsorted(spread.cumsum(), 0.9 * spread.sum())
    print(f"{name:>10}: {needed:3} of 768 components hold 90% of the variance")

# %% [markdown]
# GPT-2 needs so few that we can simply draw them.

# %% tags=["figure"]
from posenc_lib import plots

if table is None:
    print("Skipped: this needs GPT-2's table.")
else:
    leading = np.linalg.eigh(np.cov(table.T))[1][:, ::-1][:, :3]
    components = (table - table.mean(axis=0)) @ leading
    fig, (left, right) = plots.figure("GPT-2's first two components form a clock, which nobody built in", 1, 2, size=(9, 3.7), width_ratios=[3, 2])
    for j, style in enumerate(["-", "--", ":"]):
        left.plot(components[:, j], style, label=f"component {j + 1}")
    left.set(xlabel="position", ylabel="coordinate along the component", ylim=(-3.8, 4.8))
    left.legend(ncols=3, loc="upper center", columnspacing=1, handlelength=1.5)
    dots = right.scatter(components[:, 0], components[:, 1], c=range(len(table)), s=6, cmap=plots.SEQUENTIAL)
    right.set(xlabel="component 1", ylabel="component 2", aspect="equal")
    fig.colorbar(dots, label="position", shrink=0.8)
    plots.show(fig)

# %% [markdown]
# The first two are waves a quarter of a turn apart, like a sine and its cosine. The third drifts one way, and so tells one lap of the clock from the next. Together they trace a rough helix. Do not conclude that the other components are useless: variance measures size, and a small, fast wave may be what tells a token from its neighbour.
#
# ## A language model in NumPy
#
# SmolLM2-135M is built like LLaMA. It has no position table: in each of its 30 layers, RoPE turns the queries and keys of every head. The library runs it in plain NumPy, with the same `posenc_lib.attention` that you have used all along.

# %% tags=["slow"]
try:
    model = smollm.load(SMOLLM_FOLDER, download=DOWNLOAD)
    print(f"{len(model.layers)} layers, {model.n_heads} query heads, {model.n_kv_heads} key heads, base {model.base:,.0f}")
except Unavailable as reason:
    model = None
    print(reason)

# %% [markdown]
# We give it a passage in which order matters. The last sentence repeats the second, so a model that can keep its place should find it easy. For each token the model returns **logits**, a score for every token that might come next.

# %% tags=["slow"]
PASSAGE = (
    "Every Saturday the old man wound his clocks in the same order. "
    "He began with the tall clock by the door, went on to the brass clock on the shelf, and finished with the wooden clock above the stairs. "
    "One week he was ill, so his daughter did it for him. "
    "She began with the tall clock by the door, went on to the brass clock on the shelf, and finished with the wooden clock above the stairs"
)

if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    ids = model.encode(PASSAGE)
    right_logits = model.logits(ids)
    print(f"{len(ids)} tokens, logits of shape {right_logits.shape}. After '...{model.decode(ids[-6:-1])}' it expects:")
    chances = posenc_lib.softmax(right_logits[-2])
    for token in np.argsort(-chances)[:3]:
        print(f"{chances[token]:7.1%} {model.decode(token)}")

# %% [markdown]
# To judge the whole passage we need one number. The **loss** on a token is $-\ln P$, where $P$ is the probability that the model gave it after reading the tokens before. For a text $t_0, \dots, t_{L-1}$,
#
# $$\text{perplexity} = \exp\Big(\frac{1}{L-1}\sum_{p=1}^{L-1} -\ln P(t_p \mid t_0, \dots, t_{p-1})\Big).$$
#
# A model that always hesitates evenly between $n$ tokens, one of them right, has $P = 1/n$ and so a perplexity of $n$. Lower is better, and 1 is perfect.

# %% [markdown] tags=["exercise:perplexity"]
# Take care over which row of the logits goes with which token.

# %% tags=["answer:perplexity"]
def perplexity(logits, ids):
    ### BEGIN SOLUTION
    chances = posenc_lib.softmax(logits[:-1])[np.arange(len(ids) - 1), ids[1:]]
    return np.exp(-np.log(chances).mean())
    ### END SOLUTION

# %% [markdown]
# From here on, the model runs on your functions. The library stands in for any that is not ready, and a line of output says which one ran.

# %% tags=["slow"]
def with_yours(run, exercise_id, yours, stand_in):
    """run(yours), or run(stand_in) if yours has not passed or breaks on the real model."""
    if judge(exercise_id, yours).status != "passed":
        print(f"{exercise_id}: using the library's function until yours passes")
        return run(stand_in)
    try:  # the model works in float32, but yours was checked on float64
        result = run(lambda array, *rest: yours(array.astype(float), *rest))
    except Exception as error:
        print(f"{exercise_id}: using the library's function, since yours led to {error!r}")
        return run(stand_in)
    print(f"{exercise_id}: using your function")
    return result

# %% tags=["slow"]
def library_perplexity(logits, ids):
    return np.exp(smollm.losses(logits, ids).mean())


if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    score = with_yours(lambda function: float(function(right_logits, ids)), "perplexity", perplexity, library_perplexity)
    print(f"SmolLM2 scores {score:.2f} on the passage. A blind guess would score {right_logits.shape[1]:,}.")

# %% [markdown]
# ## Plug in your own RoPE
#
# `model.logits(ids, some_rope)` calls `some_rope(x, positions, base)` on each head in place of the model's own.

# %% [markdown] tags=["exercise:smollm-rope"]
# This is the function from [22.7](22_07_rope.ipynb). Write it again from memory, or paste in your own. The model calls it hundreds of times, so whole-array operations will spare you a wait.

# %% tags=["answer:smollm-rope"]
def rope(x, positions, base):
    ### BEGIN SOLUTION
    d = x.shape[1]
    angles = np.outer(positions, base ** (-np.arange(0, d, 2) / d))
    turned = (x[:, 0::2] + 1j * x[:, 1::2]) * np.exp(1j * angles)
    return np.stack([turned.real, turned.imag], axis=-1).reshape(x.shape)
    ### END SOLUTION

# %% [markdown]
# The helper below scores one run. Besides the perplexity, it reports the furthest that any logit has moved from the model's own. **Predict:** with a RoPE that passes every check, how far will that be?

# %% tags=["slow"]
losses = {}


def report(name, logits):
    losses[name] = smollm.losses(logits, ids)
    moved = np.abs(logits - right_logits).max()
    print(f"{name:30} perplexity {np.exp(losses[name].mean()):6.2f}, logits move by up to {moved:7.4f}")

# %% tags=["slow"]
def library_rope(x, positions, base):
    return posenc_lib.rope(x, positions, base=base)


def interleaved_logits(model):
    return with_yours(lambda function: model.logits(ids, function), "smollm-rope", rope, library_rope)


if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    interleaved = interleaved_logits(model)
    report("the model's own RoPE", right_logits)
    report("interleaved RoPE", interleaved)

# %% [markdown]
# No error, no warning, and a ruined model. The function is right, but it pairs channel $2i$ with $2i+1$, and these weights were trained with the **half** layout, which pairs $i$ with $i + d/2$.
#
# We could change the function. But suppose that it is a fast kernel which we cannot edit. Then we can change the weights, once. A query is $q = W_Q\,x$, so row $c$ of $W_Q$ makes channel $c$ of $q$, and reordering the rows reorders the channels. Let $P$ be the reordering from half to interleaved. Reordering and then turning neighbours is the same as turning halves and then reordering:
#
# $$R_\text{interleaved}(m)\,P\,q = P\,R_\text{half}(m)\,q .$$
#
# Do the same to the keys, and $P$ drops out of the score, since $(Pa)\cdot(Pb) = a\cdot b$. The values never meet RoPE, so they stay as they are.

# %% [markdown] tags=["exercise:permute-rows"]
# One matrix holds all the heads, one under another, and each head has its own two halves. In SmolLM2 three query heads share each key head, to keep the cache small. So $W_Q$ holds 9 heads and $W_K$ only 3, and your function is told how many there are.

# %% tags=["answer:permute-rows"]
def permute_rows(weight, n_heads):
    ### BEGIN SOLUTION
    halves = weight.reshape(n_heads, 2, -1, weight.shape[1])  # head, half, pair, input
    return halves.swapaxes(1, 2).reshape(weight.shape)
    ### END SOLUTION

# %% [markdown]
# `model.with_projections` applies such a function to $W_Q$ and $W_K$ in every layer, and returns a new model. The RoPE is the very one that just failed.

# %% tags=["slow"]
def library_permute(weight, n_heads):
    return posenc_lib.convert_projection(weight, n_heads, "half", "interleaved")


if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    permuted = with_yours(model.with_projections, "permute-rows", permute_rows, library_permute)
    report("interleaved, weights permuted", interleaved_logits(permuted))

# %% [markdown]
# The model is back, to within the rounding of float32. Token by token, we can see what it had lost.

# %% tags=["figure"]
from posenc_lib import plots

if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    fig, ax = plots.figure("The wrong layout loses the knack of copying, and permuting the weights restores it", size=(9, 3.6))
    repeat = len(model.encode(PASSAGE[: PASSAGE.rfind(". ") + 1]))
    ax.axvspan(repeat, len(ids) - 1, color="0.92", label="the last sentence")
    for name, style in [("the model's own RoPE", "-"), ("interleaved RoPE", "-"), ("interleaved, weights permuted", ".")]:
        ax.plot(np.arange(1, len(ids)), losses[name], style, label=name)
    ax.set(xlabel="position of the token", ylabel="loss, −ln P")
    fig.legend(ncols=4, loc="outside lower center")
    plots.show(fig)

# %% [markdown]
# Once it notices that the last sentence is a repeat, the healthy model's loss falls almost to zero. To copy, it must find what came *just after* these words the last time, and "just after" is what RoPE tells it.
#
# ## Other ways to get it wrong
#
# With a real model on the bench, we can put a price on other faults.

# %% [markdown] tags=["exercise:harmless-change"]
# Commit yourself before you run the experiment.

# %% tags=["answer:harmless-change"]
### BEGIN SOLUTION
harmless_change = "c"
### END SOLUTION

# %% [markdown]
# Each fault is a small change to the model's own RoPE, on the original weights. Dividing the positions is the linear scaling of [lab C](lab_c_long_context.ipynb), here without the fine-tuning that should follow it.

# %% tags=["slow"]
half = smollm.half_rope
faults = {
    "positions + 1000": lambda x, p, base: half(x, p + 1000, base),
    "positions + 4000, in bfloat16": lambda x, p, base: half(x, posenc_lib.round_to_bfloat16(p + 4000), base),
    "base 10,000": lambda x, p, base: half(x, p, 10_000),
    "positions / 2": lambda x, p, base: half(x, p / 2, base),
    "positions / 4": lambda x, p, base: half(x, p / 4, base),
    "no RoPE": lambda x, p, base: x,
}

if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    report("the model's own RoPE", right_logits)
    for name, faulty_rope in faults.items():
        report(name, model.logits(ids, faulty_rope))
    report("values turned too", model.logits(ids, rotate_values=True))

# %% tags=["figure"]
from posenc_lib import plots

if model is None:
    print("Skipped: this needs SmolLM2.")
else:
    scores = {name: np.exp(loss.mean()) for name, loss in losses.items()}
    names = sorted(scores, key=lambda name: round(scores[name], 2))
    fig, ax = plots.figure("Most faults multiply the perplexity, but the wrong base hides", size=(8, 3.8))
    bars = ax.barh(names, [scores[name] for name in names], color=[plots.COLORS[name == "base 10,000"] for name in names])
    ax.bar_label(bars, fmt="%.1f", padding=3)
    ax.set(xlabel="perplexity on the passage (lower is better)")
    ax.margins(x=0.1)
    ax.invert_yaxis()
    plots.show(fig)

# %% [markdown]
# A shift is harmless, until the positions are so large that bfloat16 rounds neighbours to the same number. The wrong layout is in the same league as having no RoPE at all. One short passage cannot rank such close results, so edit `PASSAGE`, or add a fault of your own, and see what changes.
#
# The wrong base is the one to fear. Its logits move by several units, so this is plainly a different model, and yet its perplexity on a short text stays close to the right one. It can even come out lower.
#
# ### Explain: a port that looks fine
#
# A colleague ports SmolLM2 with base 10,000 in place of 100,000. Perplexity on a short paragraph is within a few per cent of the original's, so they call the port correct. In three or four sentences, use $\omega_i = \text{base}^{-2i/d}$ to explain why a short text hides this fault, and propose a test that would expose it.

# %% [markdown] tags=["written:base-hides:2"]
# ### BEGIN SOLUTION
# The base hardly changes the fast pairs, since $\omega_0 = 1$ for any base, so the model can still tell nearby tokens apart. The slow pairs change by a factor of up to ten, but the error in an angle is the offset times the error in $\omega_i$, and a short text has only small offsets. Perplexity then averages what is left, so that gains on some tokens cancel losses on others. Compare the logits with the original's, entry by entry on the same tokens: a correct port agrees to within rounding, and this one does not.
#
# *Rubric: 1 point for the angles changing little at small offsets (the fast pairs barely depend on the base, or the slow pairs barely turn); 1 point for comparing logits or activations with the original's, or for testing on a long text.*
# ### END SOLUTION

# %% [markdown]
# ## What to remember
#
# - Left to itself, GPT-2 learned a smooth table, most of whose variance lies in a few slow waves.
# - The few lines of RoPE that you wrote are all the positional encoding that a real language model has.
# - The layout belongs to the weights. To change it, permute the rows of $W_Q$ and $W_K$ within each head.
# - Position faults rarely raise an error, and some do not even raise the perplexity. Test a port by its logits.
#
# This is the last notebook. If you have a model of your own, test it with the invariants at the end of [lab B](lab_b_bug_clinic.ipynb).
