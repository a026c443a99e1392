import numpy as np
import pandas as pd
import pytest
from scipy import stats

from salengine.comparison.random_effects import Layout, estimate_contrast, estimate_slope

TWO = np.array([1.0, -1.0])


def experiment(random, within, viewers=10, images=8, effect=0.0, image_slope=0.7):
    """Viewers and images each have a mean, and an effect of the condition, of their own."""
    rows = [(v, i, c) for v in range(viewers) for i in range(images) for c in ((0, 1) if within else (v % 2,))]
    viewer, image, condition = np.array(rows).T
    y = random.normal(size=viewers)[viewer] + 0.7 * random.normal(size=(viewers, 2))[viewer, condition]
    y += 2 * random.normal(size=images)[image] + image_slope * random.normal(size=(images, 2))[image, condition]
    y += random.normal(size=len(y)) - effect * condition
    return pd.DataFrame({"viewer": viewer, "image": image, "condition": condition, "y": y})


def layout_of(table, predictor=np.nan):
    return Layout(
        *(table[name].to_numpy() for name in ("viewer", "image", "condition")), np.zeros(len(table)) + predictor
    )


def contrast(table, weights=TWO):
    return estimate_contrast(layout_of(table), table["y"].to_numpy(), weights)


def test_over_viewers_it_is_welchs_test_even_with_missing_trials():
    table = experiment(np.random.default_rng(0), within=False, viewers=11, effect=1).sample(frac=0.8, random_state=0)
    a, b = (part.groupby("viewer")["y"].mean() for _, part in table.groupby("condition"))
    found, welch = contrast(table), stats.ttest_ind(a, b, equal_var=False)
    assert (found.over_viewers.p(found.value), found.over_viewers.df) == pytest.approx((welch.pvalue, welch.df))
    assert found.over_viewers.interval(found.value, 0.05) == pytest.approx(welch.confidence_interval())
    cohens_d = stats.ttest_ind(a, b).statistic * np.sqrt(1 / len(a) + 1 / len(b))
    assert (found.value / found.spread, found.effect_size_name) == (pytest.approx(cohens_d), "d")


def test_within_viewers_it_is_the_paired_test_without_those_who_lack_a_condition():
    table = experiment(np.random.default_rng(1), within=True, effect=0.5).query("viewer > 0 or condition == 0")
    means = table.pivot_table("y", "viewer", "condition").dropna()
    found, paired = contrast(table), stats.ttest_rel(means[0], means[1])
    assert (found.over_viewers.p(found.value), found.viewers) == (pytest.approx(paired.pvalue), 9)
    assert (found.value / found.spread, found.effect_size_name) == (pytest.approx(paired.statistic / 3), "dz")


def test_group_by_condition_is_welchs_test_of_the_viewers_differences():
    table = experiment(np.random.default_rng(2), within=True, viewers=13)
    means = table.pivot_table("y", "viewer", "condition")
    gaps = means[0] - means[1]
    table["condition"] += 2 * (table["viewer"] % 2)
    found, welch = contrast(table, np.kron(TWO, TWO)), stats.ttest_ind(gaps[::2], gaps[1::2], equal_var=False)
    assert found.over_viewers.t(found.value) == pytest.approx(welch.statistic)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("within", [False, True])
def test_over_both_it_has_the_standard_error_of_statsmodels_mixed_model(within):
    formulas = pytest.importorskip("statsmodels.formula.api")
    table = experiment(np.random.default_rng(3), within, viewers=8, images=6, effect=1, image_slope=1).assign(one=1)
    units = ["C(viewer)", "C(image)", "C(image):C(condition)", *["C(viewer):C(condition)"] * within]
    model = formulas.mixedlm(
        "y ~ condition", table, groups="one", re_formula="0", vc_formula={u: f"0 + {u}" for u in units}
    )
    fit, found = model.fit(method="lbfgs", pgtol=1e-9), contrast(table)
    assert found.value == pytest.approx(-fit.fe_params["condition"])
    assert found.over_both.variance**0.5 == pytest.approx(fit.bse_fe["condition"], rel=0.01)
    assert found.over_both.variance > 1.2 * found.over_viewers.variance


def test_the_degrees_of_freedom_are_satterthwaites_from_the_anova_table():
    api, formulas = pytest.importorskip("statsmodels.api"), pytest.importorskip("statsmodels.formula.api")
    table = experiment(np.random.default_rng(3), within=True, effect=1)
    anova = api.stats.anova_lm(formulas.ols("y ~ (C(viewer) + C(image) + C(condition)) ** 2", table).fit())
    rows = anova.loc[["C(viewer):C(condition)", "C(image):C(condition)", "Residual"]]
    denominator, found = rows["mean_sq"] @ [1, 1, -1], contrast(table)
    assert found.over_both.t(found.value) ** 2 == pytest.approx(anova.loc["C(condition)", "mean_sq"] / denominator)
    assert found.over_both.df == pytest.approx(denominator**2 / (rows["mean_sq"] ** 2 / rows["df"]).sum())


def test_a_slope_between_viewers_is_the_regression_of_their_means():
    random = np.random.default_rng(4)
    table, ages = experiment(random, within=False).assign(condition=0), random.uniform(18, 70, 10)
    found = estimate_slope(layout_of(table, ages[table["viewer"]]), table["y"].to_numpy())
    line = stats.linregress(ages, table.groupby("viewer")["y"].mean())
    ours = found.value, found.over_viewers.p(found.value), found.value / found.spread
    assert ours == pytest.approx((line.slope, line.pvalue, line.rvalue))


def test_a_slope_within_viewers_is_the_t_test_of_their_own_slopes():
    random = np.random.default_rng(5)
    table = experiment(random, within=False).assign(condition=0, rating=random.normal(size=80))
    slopes = [stats.linregress(own["rating"], own["y"]).slope for _, own in table.groupby("viewer")]
    found = estimate_slope(layout_of(table, table["rating"].to_numpy()), table["y"].to_numpy())
    assert found.over_viewers.p(found.value) == pytest.approx(stats.ttest_1samp(slopes, 0).pvalue)


@pytest.mark.parametrize("design", ["between", "counterbalanced", "images", "image slope"])
def test_when_images_differ_by_chance_it_keeps_its_error_rate_and_a_test_over_viewers_does_not(design):
    random, alarms = np.random.default_rng(6), np.zeros(2)
    for _ in range(150):
        table = experiment(random, design != "between", viewers=20, images=10, image_slope=1.3)
        if design == "counterbalanced":
            table = table[(table["viewer"] + table["image"]) % 2 == table["condition"]]
        elif design != "between":
            table = table[table["image"] % 2 == table["condition"]]
        found = contrast(table)
        if design == "image slope":
            layout = layout_of(table.assign(condition=0), random.normal(size=10)[table["image"]])
            found = estimate_slope(layout, table["y"].to_numpy())
        alarms += [one.p(found.value) < 0.05 for one in (found.over_both, found.over_viewers)]
    assert 2 <= alarms[0] <= 14 < alarms[1]
