# Reference values for calibration and its metrics, from R's survival package on simulated cohorts.
#
#   Rscript tools/reference/calibration.R > libs/learning/metrics/src/test/calibration.json
#   npx oxfmt libs/learning/metrics/src/test/calibration.json
library(survival)
source("tools/reference/json.R")
set.seed(1)
control <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)
horizon <- 4

# Rounding ties times and scores, and puts some times at the horizon.
simulate_cohort <- function(patients, rate) {
  scores <- round(rnorm(patients), 1)
  death <- rexp(patients, rate * exp(0.8 * scores))
  censoring_time <- runif(patients, 0, 12)
  years <- ceiling(2 * pmin(death, censoring_time)) / 2
  data.frame(scores, years, events = as.numeric(death <= censoring_time))
}
training <- list(simulate_cohort(40, 0.1), simulate_cohort(30, 0.3))
pooled <- cbind(do.call(rbind, training), study = rep(1:2, c(40, 30)))
test <- simulate_cohort(60, 0.15)
other_scores <- round(test$scores + rnorm(60), 1)
outcome <- Surv(test$years, test$events)

create_estimate <- function(value, variance) list(value = unname(value), standardError = sqrt(unname(drop(variance))))
as_model <- function(formula, data, init) coxph(formula, data, init = init, iter.max = 0, model = TRUE)

slope <- coef(coxph(Surv(years, events) ~ scores + strata(study), pooled, control = control))
baseline <- as_model(Surv(years, events) ~ scores, pooled, slope)
predict_survival <- function(scores) as.numeric(summary(survfit(baseline, data.frame(scores)), times = horizon)$surv)
predicted <- 1 - predict_survival(test$scores)

# Inverse probability of censoring weighting, in which an event precedes a tied censoring time.
compute_brier <- function(predicted, weights) {
  censoring <- survfit(Surv(years - 1e-4 * events, 1 - events) ~ 1, test, weights = weights)
  uncensored <- stepfun(censoring$time, c(1, censoring$surv))(pmin(test$years, horizon) - 5e-5)
  case <- test$events == 1 & test$years <= horizon
  weighted.mean((case | test$years >= horizon) * (case - predicted)^2 / uncensored, weights)
}
compute_event_rate <- function(weights) 1 - summary(survfit(outcome ~ 1, weights = weights), times = horizon)$surv

# The infinitesimal jackknife, by numerical differentiation.
estimate_statistic <- function(statistic) {
  ones <- rep(1, nrow(test))
  influences <- sapply(seq_along(ones), function(i) {
    (statistic(replace(ones, i, 1 + 1e-4)) - statistic(replace(ones, i, 1 - 1e-4))) / 2e-4
  })
  create_estimate(statistic(ones), sum(influences^2))
}

kaplan_meier <- summary(survfit(outcome ~ 1), times = horizon)
observed <- 1 - kaplan_meier$surv
test_fit <- coxph(outcome ~ I(slope * test$scores), control = control)
uno <- concordance(
  as_model(Surv(years, events) ~ scores, test, 1), as_model(Surv(years, events) ~ other_scores, test, 1),
  timewt = "n/G2", ymax = horizon
)
survival <- list(
  probabilities = 1 - predicted,
  calibration_slope = create_estimate(coef(test_fit), vcov(test_fit)),
  observed_expected = create_estimate(observed / mean(predicted), (kaplan_meier$std.err / observed)^2),
  brier_score = estimate_statistic(function(weights) compute_brier(predicted, weights)),
  scaled_brier_score = estimate_statistic(function(weights) {
    1 - compute_brier(predicted, weights) / compute_brier(compute_event_rate(weights), weights)
  }),
  uno_concordance = create_estimate(uno$concordance[1], uno$var[1, 1]),
  differences = list(
    brier_score = estimate_statistic(function(weights) {
      compute_brier(predicted, weights) - compute_brier(1 - predict_survival(other_scores), weights)
    }),
    uno_concordance = create_estimate(-diff(uno$concordance), c(1, -1) %*% uno$var %*% c(1, -1))
  )
)

fit_logistic <- function(formula, data) glm(formula, binomial, data, epsilon = 1e-14)
log_odds_ratio <- coef(fit_logistic(events ~ scores + factor(study), pooled))[2]
log_odds <- coef(fit_logistic(events ~ offset(log_odds_ratio * scores), pooled)) + log_odds_ratio * test$scores
test_fit <- fit_logistic(events ~ log_odds, test)
binary <- list(
  probabilities = plogis(log_odds),
  calibration_slope = create_estimate(coef(test_fit)[2], vcov(test_fit)[2, 2]),
  brier_score = estimate_statistic(function(weights) weighted.mean((test$events - plogis(log_odds))^2, weights))
)

cat(to_json(list(
  horizon = horizon, training = lapply(training, as.list), test = as.list(test), otherScores = other_scores,
  survival = survival, binary = binary
)), "\n")
