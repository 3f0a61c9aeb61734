# Reference values for libs/methods/evaluation, from R's survival package on simulated cohorts.
#
#   Rscript tools/reference/evaluation.R > libs/methods/evaluation/src/test/reference.json
#   npx oxfmt libs/methods/evaluation/src/test/reference.json
library(survival)
source("tools/reference/json.R")
set.seed(1)

compute_hazard_ratio <- function(outcome, x) {
  control <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)
  fit <- summary(coxph(outcome ~ x, ties = "efron", control = control))
  list(
    ratio = fit$conf.int[1, 1], lower = fit$conf.int[1, 3], upper = fit$conf.int[1, 4],
    pValue = fit$coefficients[1, 5]
  )
}

fit_survival_curve <- function(outcome) {
  fit <- survfit(outcome ~ 1)
  list(
    years = fit$time, atRisk = fit$n.risk, events = fit$n.event, censored = fit$n.censor,
    survival = fit$surv
  )
}

simulate_cohort <- function(name, risk, effect, time_digits) {
  death <- rexp(length(risk), 0.15 * exp(effect * risk))
  censoring_time <- runif(length(risk), 0, 15)
  years <- round(pmin(death, censoring_time), time_digits)
  events <- as.numeric(death <= censoring_time)
  outcome <- Surv(years, events)
  high <- risk > median(risk)
  harrell <- concordance(outcome ~ risk, reverse = TRUE)
  chi_square <- survdiff(outcome ~ high)$chisq
  list(
    name = name, risk = risk, years = years, events = events,
    concordance = list(value = harrell$concordance, standardError = sqrt(harrell$var)),
    hazardRatio = compute_hazard_ratio(outcome, risk / sd(risk)),
    split = list(
      logRank = list(chiSquare = chi_square, pValue = pchisq(chi_square, 1, lower.tail = FALSE)),
      hazardRatio = compute_hazard_ratio(outcome, high),
      low = fit_survival_curve(outcome[!high]), high = fit_survival_curve(outcome[high])
    )
  )
}

statistics <- c(0, 1e-8, 0.5, 3.84, 4.49, 4.51, 10, 100, 1400)
draws <- list(c(12, 60, 85, 2310), c(1, 3, 10, 40), c(150, 200, 300, 20000), c(0, 5, 5, 20), c(8, 15, 12, 20))
p_values <- c(0.61, 0.03, 0.92, 0.2, 0.048, 0.35, 0.001, 0.004, 0.004, 0.02)
cat(to_json(list(
  cohorts = list(
    simulate_cohort("hardly any ties", round(rnorm(50), 3), 0.7, 3),
    simulate_cohort("tied times and risks, with times of zero", round(rnorm(120)), 0.5, 0),
    simulate_cohort("a protective score", round(rnorm(41), 2), -1, 1),
    simulate_cohort("a very strong score", round(rnorm(150), 2), 4, 1),
    simulate_cohort("a score with an outlier", c(round(rnorm(39), 2), 60), 0.8, 1),
    simulate_cohort("twelve patients", round(rnorm(12), 2), 0.3, 1)
  ),
  tails = list(statistics = statistics, pValues = pchisq(statistics, 1, lower.tail = FALSE)),
  hypergeometric = lapply(draws, function(t) c(t, phyper(t[1] - 1, t[2], t[4] - t[2], t[3], lower.tail = FALSE))),
  adjustment = list(pValues = p_values, rates = p.adjust(p_values, "BH"))
)), "\n")
