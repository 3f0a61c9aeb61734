# Reference values for libs/methods/validation, from R's survival package on simulated cohorts.
#
#   Rscript tools/reference/validation.R > libs/methods/validation/src/test/reference.json
#   npx oxfmt libs/methods/validation/src/test/reference.json
library(survival)
source("tools/reference/json.R")
set.seed(1)
control <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)
horizon <- 5

create_estimate <- function(value, variance) list(value = value, standardError = sqrt(drop(variance)))

compute_concordance <- function(outcome, risk, ...) {
  result <- concordance(outcome ~ risk, reverse = TRUE, ...)
  create_estimate(result$concordance, result$var)
}

compute_delta_c <- function(outcome, risk, other) {
  as_model <- function(x) coxph(outcome ~ x, init = 1, control = coxph.control(iter.max = 0))
  first <- as_model(risk)
  second <- as_model(other)
  result <- concordance(first, second)
  create_estimate(sum(c(1, -1) * result$concordance), c(1, -1) %*% result$var %*% c(1, -1))
}

estimate_survival <- function(outcome) {
  result <- summary(survfit(outcome ~ 1), times = horizon)
  list(survival = result$surv, lower = result$lower, upper = result$upper)
}

# Inverse probability of censoring weights for cases. An event precedes a tied censoring time.
compute_auc <- function(years, events, risk) {
  censoring <- survfit(Surv(years - 1e-4 * events, 1 - events) ~ 1)
  censoring_survival <- stepfun(censoring$time, c(1, censoring$surv))
  case <- events == 1 & years <= horizon
  weight <- ifelse(case, 1 / censoring_survival(years - 5e-5), 1)
  used <- case | years >= horizon
  concordance(as.numeric(case[used]) ~ risk[used], weights = weight[used])$concordance
}

simulate_cohort <- function(name, patients, effect, digits) {
  age <- round(rnorm(patients, 55, 10))
  node <- rbinom(patients, 1, 0.4)
  gene <- round(rnorm(patients), digits)
  risk <- round(0.6 * gene + 0.5 * node + rnorm(patients), digits)
  death <- rexp(patients, 0.1 * exp(effect * risk + 0.5 * node + 0.02 * (age - 55)))
  censoring_time <- runif(patients, 0, 15)
  years <- round(pmin(death, censoring_time), digits)
  events <- as.numeric(death <= censoring_time)
  outcome <- Surv(years, events)
  without <- coxph(outcome ~ age + node, control = control)
  with <- coxph(outcome ~ age + node + scale(risk), control = control)
  high <- risk > median(risk)
  list(
    name = name, risk = risk, gene = gene, age = age, node = node, years = years, events = events,
    concordance = compute_concordance(outcome, risk),
    baseline = compute_delta_c(outcome, risk, gene),
    gain = list(
      clinical = compute_concordance(outcome, round(predict(without), 10)),
      combined = compute_concordance(outcome, round(predict(with), 10)),
      difference = compute_delta_c(outcome, round(predict(with), 10), round(predict(without), 10)),
      logHazardRatio = create_estimate(unname(coef(with)[3]), vcov(with)[3, 3])
    ),
    gainP = anova(without, with)[2, 4],
    horizon = list(
      concordance = compute_concordance(outcome, risk, ymax = horizon),
      low = estimate_survival(outcome[!high]), high = estimate_survival(outcome[high])
    ),
    area = compute_auc(years, events, risk),
    nodePositive = compute_concordance(outcome[node == 1], risk[node == 1])
  )
}

cohorts <- list(
  simulate_cohort("hardly any ties", 70, 0.9, 3),
  simulate_cohort("tied times and risks, some at the horizon", 120, 0.6, 0),
  simulate_cohort("a useless score", 60, -0.2, 1)
)

# Random effects with a half-t prior on the between-study SD, and I^2 by weighted least squares.
value <- sapply(cohorts, function(cohort) cohort$concordance$value)
variance <- sapply(cohorts, function(cohort) cohort$concordance$standardError^2)
q <- deviance(lm(value ~ 1, weights = 1 / variance))
# The joint density is integrated numerically over both the mean and tau.
integrate_moment <- function(f) {
  integrate_given_tau <- function(tau) {
    density <- Vectorize(function(mean) prod(dnorm(value, mean, sqrt(variance + tau^2))))
    ends <- 0.6 + c(-1, 1) * (1 + 8 * tau)
    inner <- integrate(function(mean) f(mean) * density(mean), ends[1], ends[2], rel.tol = 1e-11)
    inner$value * dt(tau / 0.06, 4)
  }
  integrate(Vectorize(integrate_given_tau), 0, 20, rel.tol = 1e-10)$value
}
total <- integrate_moment(function(mean) 1)
centre <- integrate_moment(identity) / total
posterior_variance <- integrate_moment(function(mean) (mean - centre)^2) / total
pooled <- c(create_estimate(centre, posterior_variance), heterogeneity = (q - 2) / q)

cat(to_json(list(cohorts = cohorts, pooled = pooled)), "\n")
