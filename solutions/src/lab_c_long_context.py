# %% [markdown]
# # Lab C: Long context
#
# A model is trained on whole texts of one modest length. Then it is put to work a token at a time, in padded batches, in 16-bit arithmetic, on documents far longer than any it has seen. Each of those can move its positions without raising an error. How do we keep them right, and how far can we stretch them?
#
# **You will** decode with a cache, number the tokens of a padded batch, find where positions collide in bfloat16, and build the scalings that give RoPE a longer reach. Then you will try them on a trained model, where they do not always help.
#
# This lab follows [22.7](22_07_rope.ipynb) and [22.8](22_08_comparing.ipynb).
#
# **Time:** about 90 minutes.

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint, judge

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
# ## One token at a time
#
# Our yardstick is the **plain run**: causal attention with RoPE, over a whole sequence at once. Every faster way must give the same output.

# %%
q, k, v = np.random.default_rng(0).normal(size=(3, 12, 8))


def plain_run(q, k, v, positions=None, **rope_options):
    q, k = posenc_lib.rope([q, k], positions, **rope_options)
    return posenc_lib.attention(q, k, v, mask=posenc_lib.causal_mask(len(q)))[0]


expected = plain_run(q, k, v)
print("the first 5 outputs need only the first 5 tokens:", np.allclose(plain_run(q[:5], k[:5], v[:5]), expected[:5]))

# %% [markdown]
# Later tokens change nothing about earlier ones, so there is no need to compute those again. A model that generates text keeps the keys and values so far in a **cache**, and works only on what is new: one token, or a **chunk** of a long prompt. A key's angle depends only on its own position, so it can be turned once and cached that way.
#
# A chunk's scores are then just a few rows of the plain run's.

# %% tags=["figure"]
from matplotlib.patches import Rectangle

from posenc_lib import plots

weights = posenc_lib.attention(*posenc_lib.rope([q, k]), v, mask=posenc_lib.causal_mask(12))[1]
fig, ax = plots.figure("Chunks of 5, 4 and 3 tokens each compute one block of the plain run", size=(6.5, 3.8))
plots.heatmap(ax, np.where(weights > 0, weights, np.nan), xlabel="key position (grey: masked)", ylabel="query position", colorbar="attention weight")
for start, stop in [(0, 5), (5, 9), (9, 12)]:
    ax.add_patch(Rectangle((-0.5, start - 0.5), stop, stop - start, fill=False, edgecolor=plots.COLORS[1], linewidth=3, clip_on=False, zorder=3))
plots.show(fig)

# %% [markdown] tags=["exercise:cached-decoding"]
# Compute one such block. Two things need thought: the positions of the new tokens, and which keys each of them may see. In a mask, `True` blocks a key. `posenc_lib.causal_mask(n_queries, n_keys)` can make masks that are not square, so print one and compare it with the picture. The base goes to RoPE by name: `posenc_lib.rope(x, positions, base=base)`.

# %% tags=["answer:cached-decoding"]
def decode_chunk(q, k, v, past_keys, past_values, base):
    ### BEGIN SOLUTION
    positions = len(past_keys) + np.arange(len(q))
    q, k = posenc_lib.rope([q, k], positions, base=base)
    keys, values = np.concatenate([past_keys, k]), np.concatenate([past_values, v])
    output, _ = posenc_lib.attention(q, keys, values, mask=posenc_lib.causal_mask(len(q), len(keys)))
    return output, keys, values
    ### END SOLUTION

# %% [markdown]
# However the sequence is cut, your outputs must be those of the plain run, with an error of 0. Beside them is the classic bug, in which every chunk counts its positions from 0.

# %%
def in_chunks(sizes):
    outputs, keys, values = [], k[:0], v[:0]
    for new in np.split(np.arange(12), np.cumsum(sizes)[:-1]):
        output, keys, values = map(np.asarray, decode_chunk(q[new], k[new], v[new], keys, values, 10000.0))
        outputs.append(output)
    return np.concatenate(outputs)


def your_error(sizes):
    if judge("cached-decoding", decode_chunk).status != "passed":
        return "not passed yet"
    try:
        return f"error {np.abs(in_chunks(sizes) - expected).max():.4f}"
    except Exception as error:
        return f"raises {type(error).__name__}"


for label, sizes in [("one chunk", [12]), ("5, 4 and 3", [5, 4, 3]), ("token by token", [1] * 12)]:
    restarted = plain_run(q, k, v, np.concatenate([np.arange(size) for size in sizes]))
    print(f"{label:15} yours: {your_error(sizes)}    the bug: error {np.abs(restarted - expected).max():.4f}")

# %% [markdown]
# With one chunk the bug does no harm. That is how it gets through training, and through any test that does not use the cache.
#
# ## Padding on the left
#
# To generate for several prompts at once, we pad them to one length. The padding goes on the left, so that every prompt ends in the last column, where its next token is due. A mask hides the padding from attention. But the real tokens are no longer in columns 0, 1, 2, …
#
# **Predict:** if we mask the padding but use column numbers as positions, does the output change with an added encoding? With RoPE?

# %%
def output_at(positions, scheme):
    """The six real tokens' output. Masking a key is the same as deleting it, so no padding is needed."""
    if scheme == "RoPE":
        return plain_run(q[:6], k[:6], v[:6], positions)
    added = posenc_lib.sinusoidal(positions, 8)
    return posenc_lib.attention(q[:6] + added, k[:6] + added, v[:6] + added, mask=posenc_lib.causal_mask(6))[0]


for row in ["TTTTTT", "...TTTTTT", "TTT...TTT"]:  # T is a real token, and a dot is padding
    columns = [column for column, mark in enumerate(row) if mark == "T"]
    errors = {scheme: np.abs(output_at(columns, scheme) - output_at(range(6), scheme)).max() for scheme in ["added", "RoPE"]}
    print(f"{row:9}  error with an added encoding {errors['added']:.4f}, with RoPE {errors['RoPE']:.4f}")

# %% [markdown] tags=["exercise:position-ids"]
# RoPE forgives padding on the left, since a common shift changes no offset. It does not forgive a gap, which appears as soon as a padded second message is appended to a cached first one. Numbering only the real tokens is right for every scheme.

# %% tags=["answer:position-ids"]
def position_ids(is_padding):
    ### BEGIN SOLUTION
    real_so_far = np.cumsum(~is_padding, axis=1)
    return np.where(is_padding, 0, real_so_far - 1)
    ### END SOLUTION

# %% [markdown]
# ## When two positions become one
#
# Large models run in 16-bit floats, and it is easy to cast the positions along with everything else. A float is stored as
#
# $$\pm\,1.b_1 b_2 \dots b_f \times 2^{e},$$
#
# in binary, with $f$ **fraction bits** after a leading 1. So there are $2^f$ evenly spaced numbers from each power of two up to the next, and the gap between them doubles each time. With $f = 2$, the numbers from 2 up are 2, 2.5, 3, 3.5, then 4, 5, 6, 7, then 8, 10, 12, 14.

# %% [markdown] tags=["exercise:bfloat16-collision"]
# Sooner or later the gap is wider than one position. bfloat16 reaches beyond $10^{38}$, but has only 7 fraction bits. Where does it first confuse two positions? Work it out for any $f$.

# %% tags=["answer:bfloat16-collision"]
def first_shared_position(fraction_bits):
    ### BEGIN SOLUTION
    # Every integer up to 2^(f + 1) is exact. The next is a tie, and rounds down to it.
    return 2 ** (fraction_bits + 1) + 1
    ### END SOLUTION

# %% [markdown]
# Now measure it, on a context of 8,192 tokens.

# %%
context = np.arange(8192)
stored = {"bfloat16": posenc_lib.round_to_bfloat16(context), "float16": context.astype(np.float16), "float32": context.astype(np.float32)}

for name, rounded in stored.items():
    shared = context[1:][np.diff(rounded) == 0]
    first = f"first collision at {shared[0]:,}" if len(shared) else "no collision"
    print(f"{name:8}: {len(np.unique(rounded)):5,} distinct positions, {first}")

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("In bfloat16, the fastest pair first stutters and then stands still for many tokens", 1, 3, size=(9.5, 3), sharey=True)
for ax, start in zip(axes, [100, 240, 4100], strict=True):
    span = slice(start, start + 41)
    ax.plot(context[span], np.cos(context[span]), ".-", color="0.7", linewidth=1, label="exact")
    ax.plot(context[span], np.cos(stored["bfloat16"][span]), "o", markersize=4, label="position in bfloat16")
    ax.set(xlabel="position", xticks=context[span][::10])
axes[0].set_ylabel("cosine of pair 0's angle")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
plots.show(fig)

# %% [markdown]
# Tokens that share a position have no order as far as RoPE can tell. The cure is cheap: compute positions and angles in float32 or better, and round only the sines and cosines. Those lie between −1 and 1, where the gaps are small.

# %%
exact = np.cos(context)
print(f"round the position, then take the cosine: error up to {np.abs(np.cos(stored['bfloat16']) - exact).max():.4f}")
print(f"take the cosine, then round it:           error up to {np.abs(posenc_lib.round_to_bfloat16(exact) - exact).max():.4f}")

# %% [markdown]
# ## Stretching RoPE
#
# In 22.8, RoPE failed on offsets that it had never seen. Which pairs are to blame? Within a training length of $N$ positions, pair $i$ goes round $N\omega_i / 2\pi$ times. Here is a head of width 64, trained on 2,048 tokens.

# %%
turns = 2048 * posenc_lib.frequencies(64) / (2 * np.pi)
for pair in [0, 8, 16, 24, 31]:
    print(f"pair {pair:2}: {turns[pair]:6.2f} turns")
print(f"{(turns < 1).sum()} of the 32 pairs never complete a turn.")

# %% [markdown]
# A fast pair has shown the model every angle, many times over. A slow pair has shown it only a small arc, and a longer text takes it off the end of that arc. So to make the context $s$ times longer, we **slow pairs down** until the new offsets give the old angles. The four schemes below differ in which pairs they slow.
#
# ### Linear scaling: slow them all
#
# The simplest choice, also called position interpolation, is $\omega_i' = \omega_i / s$. An offset of $sN$ then gives exactly the angles that $N$ used to.

# %% [markdown] tags=["exercise:linear-scaling"]
# You can do this with an ordinary RoPE, by changing what you pass to it.

# %% tags=["answer:linear-scaling"]
def interpolated_rope(x, positions, base, factor):
    ### BEGIN SOLUTION
    return posenc_lib.rope(x, positions / factor, base=base)
    ### END SOLUTION

# %% [markdown]
# The price is that neighbours are now $s$ times closer in angle, even in the fast pairs, which needed no help and which the model uses to tell near tokens apart.
#
# ### Dynamic NTK scaling: raise the base
#
# In $\omega_i = \text{base}^{-2i/d}$, a larger base does nothing to pair 0 and slows each later pair more than the one before. That is the shape we want. (The name comes from neural tangent kernels, which inspired the idea. You need nothing of them here.)
#
# The **dynamic** version chooses the base from the length $n$ of the sequence at hand. It leaves short sequences alone, and past $N$ it makes the slowest pair $r$ times slower, where
#
# $$r = 1 + s\left(\frac{n}{N} - 1\right).$$
#
# Since $n$ now says how far to stretch, $s$ only sets the margin. With $s = 1$, $r$ is $n/N$, just enough to keep the slowest pair on its arc. But the pairs before it are slowed by less than $r$, and some of those never completed a turn either. A larger $s$ is for their sake.

# %% [markdown] tags=["exercise:dynamic-ntk"]
# Derive the new base. Write down the frequency of the slowest pair, $i = d/2 - 1$, and ask what the base must be multiplied by to divide that frequency by $r$.

# %% tags=["answer:dynamic-ntk"]
def dynamic_ntk(d, base, factor, training_length, length):
    ### BEGIN SOLUTION
    r = max(1 + factor * (length / training_length - 1), 1)
    new_base = base * r ** (d / (d - 2))
    return new_base ** (-np.arange(0, d, 2) / d)
    ### END SOLUTION

# %% [markdown] tags=["exercise:dynamic-cache"]
# Think back to the cache, and answer before you run the cell after the check.

# %% tags=["answer:dynamic-cache"]
### BEGIN SOLUTION
dynamic_cache = "c"
### END SOLUTION

# %%
def omega_at(length):
    return posenc_lib.dynamic_ntk_frequencies(8, factor=2, training_length=4, length=length)


print("training length 4, factor 2")
cached = np.array([posenc_lib.rope([k[p]], p, frequencies=omega_at(p + 1))[0] for p in range(12)])
for n in [3, 4, 5, 8, 12]:
    query = posenc_lib.rope([q[n - 1]], n - 1, frequencies=omega_at(n))
    from_cache = posenc_lib.attention(query, cached[:n], v[:n])[0]
    afresh = plain_run(q[:n], k[:n], v[:n], frequencies=omega_at(n))[-1]
    print(f"length {n:2}: the cached output is off by {np.abs(from_cache - afresh).max():.4f}")

# %% [markdown]
# Caching the keys unturned, and turning them all at every step, repairs one layer. It cannot quite repair a deep model, whose later layers cached what the earlier ones computed with the old frequencies. The next two schemes avoid the matter, as their frequencies never change.
#
# ### Llama 3 scaling: decide pair by pair
#
# We began by counting turns, so why not use the count? Leave a pair alone if it turned often in training. Slow it by the full $s$ if it did not get round. Blend the two in between:
#
# $$\omega_i' = g_i\,\omega_i + (1 - g_i)\,\frac{\omega_i}{s},$$
#
# where $g_i$ is 0 up to `low` turns, 1 from `high` turns on, and a straight line between. The usual settings are `low` = 1 and `high` = 4.

# %% [markdown] tags=["exercise:llama3-scaling"]
# Count each pair's turns, find its $g_i$, and blend. One formula can serve all three kinds of pair.

# %% tags=["answer:llama3-scaling"]
def llama3(omega, factor, training_length, low, high):
    ### BEGIN SOLUTION
    turns = training_length * omega / (2 * np.pi)
    kept = np.clip((turns - low) / (high - low), 0, 1)
    return kept * omega + (1 - kept) * omega / factor
    ### END SOLUTION

# %% [markdown]
# ### YaRN: blend, and sharpen
#
# [YaRN](https://arxiv.org/abs/2309.00071) uses the same blend. Its ramp runs from about 1 turn to about 32, and is a straight line in the pair's index $i$, where Llama 3's is straight in the turns. The ramp starts at pair 0 at the earliest, so the fastest pair always keeps its speed.
#
# It adds one more idea. A longer text has more keys, so softmax spreads the attention more thinly. To sharpen it again, YaRN's RoPE multiplies every vector that it turns by an **attention factor**, $1 + 0.1 \ln s$.

# %% [markdown] tags=["exercise:yarn-scores"]
# That looks like a small correction. How large is it by the time it reaches the softmax?

# %% tags=["answer:yarn-scores"]
### BEGIN SOLUTION
score_growth = (1 + 0.1 * np.log(65536 / 4096)) ** 2
### END SOLUTION

# %% [markdown]
# ### All four together
#
# The library has each scheme, as arguments for `posenc_lib.rope`. Move the slider, and watch the right-hand panel. In the shaded pairs, a curve above the grey one means angles that the model has never seen.

# %%
def scalings(d, factor, training_length, length):
    """RoPE's options under each scheme."""
    return {
        "unscaled": {"frequencies": posenc_lib.frequencies(d)},
        "linear": {"frequencies": posenc_lib.linear_frequencies(d, factor)},
        "dynamic NTK": {"frequencies": posenc_lib.dynamic_ntk_frequencies(d, factor, training_length, length)},
        "Llama 3": {"frequencies": posenc_lib.llama3_frequencies(d, factor, training_length)},
        "YaRN": {
            "frequencies": posenc_lib.yarn_frequencies(d, factor, training_length),
            "attention_factor": posenc_lib.yarn_attention_factor(factor),
        },
    }

# %% tags=["figure"]
from posenc_lib import plots

STYLES = [{"color": color, "linestyle": dashes} for color, dashes in zip(["black", *plots.COLORS], [":", "-", "-.", "--", (0, (8, 1.5))], strict=False)]


def draw_scalings(factor=4):
    length, omega = 2048 * factor, posenc_lib.frequencies(64)
    fig, (slowed, reach) = plots.figure(f"From 2,048 to {length:,} tokens: the schemes differ in which pairs they slow", 1, 2, size=(9.5, 4))
    reach.plot(turns, color="0.7", linewidth=6, label="in training")
    for (name, options), style in zip(scalings(64, factor, 2048, length).items(), STYLES, strict=True):
        slowed.plot(omega / options["frequencies"], **style)
        reach.plot(length * options["frequencies"] / (2 * np.pi), label=name, **style)
    for ax, label in [(slowed, "times slower"), (reach, "turns over the whole context")]:
        ax.axvspan(np.argmax(turns < 1) - 0.5, 31, color="0.93", zorder=0, label="under one turn in training")
        ax.set(xlabel="pair (0 is the fastest)", ylabel=label, xlim=(0, 31))
    slowed.set_yscale("log", base=2)
    slowed.set_ylim(0.9, 1.2 * max(2, factor**2))
    reach.set_yscale("log")
    for ax in (slowed, reach):
        ax.yaxis.set_major_formatter("{x:g}")
    fig.legend(*reach.get_legend_handles_labels(), loc="outside lower center", ncols=7, columnspacing=1.2)
    return fig


plots.explore(draw_scalings, factor=[1, 2, 4, 8, 16, 32])

# %% [markdown]
# ## Do they work?
#
# Here is the RoPE model of 22.8 again. It learns to name the previous token in sequences of 16, and each of its heads has four pairs. We will run it on 64 tokens with $s = 4$, changing RoPE and nothing else. (Dynamic NTK sees a length of 64, so it too changes the first 16 positions.)
#
# **Predict:** which scheme will do best? Can any do worse than no scaling at all?

# %% tags=["slow"]
from dataclasses import replace

from posenc_lib.models import tiny


def scaled(model, factor=4):
    return {name: replace(model, **options) for name, options in scalings(8, factor, 16, 64).items()}


def measure(models):
    return {name: tiny.accuracy(model, 64, sequences=48) for name, model in models.items()}


def report(curves):
    print(f"{'accuracy at positions':22} below 16   16-63")
    for name, curve in curves.items():
        print(f"{name:22} {np.nanmean(curve[:16]):8.0%} {curve[16:].mean():7.0%}")


one_back = tiny.train("rope")
report(measure(scaled(one_back)))

# %% tags=["figure"]
from posenc_lib import plots


def draw_accuracy(factor=4):
    fig, ax = plots.figure(f"At factor {factor:g}, " + ("slowing the fastest pair costs accuracy even at short range" if factor > 1 else "only dynamic NTK changes anything"), size=(8.5, 3.5))
    ax.axvspan(0, 15.5, color="0.93", label="training length")
    for (name, curve), style in zip(measure(scaled(one_back, factor)).items(), STYLES, strict=True):
        ax.plot(100 * curve, label=name, **style)
    ax.set(xlabel="position", ylabel="accuracy (%)", xlim=(0, 63), ylim=(0, 104))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


plots.explore(draw_accuracy, factor=[1, 2, 3, 4, 6, 8])

# %% [markdown]
# Dynamic NTK and YaRN all but repair the model, without a step of training. Linear scaling wrecks it, even at the positions it trained on. And Llama 3's scheme, which looked so like YaRN, is right only about half the time. Look at what each does to the four pairs:

# %%
print(f"{'turns in 16 positions':26}", *(f"{count:6.2f}" for count in 16 * posenc_lib.frequencies(8) / (2 * np.pi)))
for name, options in scalings(8, 4, 16, 64).items():
    print(f"{'times slower, ' + name:26}", *(f"{ratio:6.2f}" for ratio in posenc_lib.frequencies(8) / options["frequencies"]))

# %% [markdown]
# The two that work leave pair 0 alone. Llama 3's thresholds were chosen for training lengths in the thousands. Here even the fastest pair makes fewer than 4 turns, so it is slowed as well. If that is the cause, lowering `high` to 2 should fix it.

# %% tags=["slow"]
report(measure({"Llama 3, high = 2": replace(one_back, frequencies=posenc_lib.llama3_frequencies(8, 4, 16, high_freq_factor=2))}))

# %% [markdown]
# ### With a little more training
#
# To be fair to these schemes, most are meant to be followed by some training at the new length. Let us give each one 20 steps, against the 400 that the model has had. The unscaled model gets them too, or we could not tell what helped.

# %% tags=["slow"]
report(measure({name: tiny.fine_tune(model, 64, steps=20, progress=False) for name, model in scaled(one_back).items()}))

# %% [markdown]
# Llama 3's scheme catches up. Linear scaling recovers much of what it lost, but has the most to relearn. And the unscaled model gains a great deal too, so part of what looks like the benefit of scaling is simply the benefit of training on long sequences.
#
# ### Where scaling does not help
#
# "The previous token" is a job for the fastest pair, so it flatters any scheme that leaves that pair alone. Let us train a model to name the token **six** back. Six is nearly a full turn of pair 0, which can therefore hardly tell that key from the query's own, or from the one twelve back. **Predict** the result.

# %% tags=["slow"]
six_back = tiny.train("rope", back=6)
report(measure(scaled(six_back)))

# %% [markdown]
# This model lasts fairly well unscaled. Dynamic NTK brings no real gain, YaRN is clearly worse, and the other two are down to guessing. A scaling is a bet about which pairs the model uses for exact offsets, and these are tiny models with four pairs to a head. Do not take their ranking for that of large models. Do take their warning: measure at short range as well as long, and always beside the unscaled model.
#
# ### Explain: the same scaling, two results
#
# In four or five sentences: why does linear scaling damage the first model even *inside* its training length? And why might YaRN repair the first model, yet harm the second?

# %% [markdown] tags=["written:when-scaling-helps:3"]
# ### BEGIN SOLUTION
# Linear scaling changes the angles of every offset, short ones included: the previous token now looks a quarter of a step away, and the token four back has the angles that the model learned to look for. YaRN leaves pair 0 alone and slows the others, which hardly changes their angles at offset 1 but keeps far keys within the angles seen in training, so the first model keeps its target and loses its impostors. The second model cannot rely on pair 0, for which offsets 0, 6 and 12 look alike, so it needs a slower pair to choose between them. YaRN slows that pair by 4, so the angles that the model uses to find its target are no longer those it learned.
#
# *Rubric: 1 point for linear scaling changing short offsets too; 1 point for YaRN keeping the fast pair while bringing far offsets into the trained range; 1 point for the second model depending on a pair that YaRN slows.*
# ### END SOLUTION

# %% [markdown]
# ## What to remember
#
# - Cached, chunked and padded runs must equal the plain run. A token's position is the number of real tokens before it.
# - Keep positions and angles out of 16-bit floats. Round the sines and cosines instead.
# - Scaling slows pairs so that long offsets give familiar angles. Linear scaling slows them all; dynamic NTK, Llama 3 and YaRN try to spare the fast ones.
# - Every scaling changes angles that the model may rely on. Measure it at short and long range, against no scaling.
#
# Next: [lab D](lab_d_real_models.ipynb), where your own RoPE runs inside a real language model.
