# Reference values for binary outcomes and treatment interactions, from glm and coxph on a simulated cohort.
#
#   Rscript tools/reference/binary.R > libs/learning/metrics/src/test/binary-reference.json
#   npx oxfmt libs/learning/metrics/src/test/binary-reference.json
library(survival)
source("tools/reference/json.R")
set.seed(1)
count <- 120
risk <- round(rnorm(count), 1)
gene <- round(0.5 * risk + rnorm(count), 1)
age <- round(rnorm(count, 60, 10))
arm <- sample(3, count, replace = TRUE)
effect <- c(0.2, 1.2, 0.6)[arm] * risk + c(0, -0.5, 0.3)[arm] + 0.04 * (age - 60)
events <- rbinom(count, 1, plogis(effect + 0.5))
years <- ceiling(5 * rexp(count, exp(effect) / 4)) / 5
score <- drop(scale(risk))

fit_logistic <- function(formula) glm(formula, binomial, control = glm.control(epsilon = 1e-14))
fit_cox <- function(formula) coxph(formula, control = coxph.control(eps = 1e-12, toler.chol = 1e-14))

# The linear combination `weights` of the coefficients of `model` that they name.
estimate_contrast <- function(model, weights) {
  terms <- names(weights)
  variance <- weights %*% vcov(model)[terms, terms] %*% weights
  list(value = sum(weights * coef(model)[terms]), standardError = sqrt(drop(variance)))
}

estimate_treatment_effects <- function(model) {
  contrasts <- list(
    a = c(score = 1),
    b = c(score = 1, "score:armb" = 1),
    c = c(score = 1, "score:armc" = 1),
    "b vs a" = c("score:armb" = 1),
    "c vs a" = c("score:armc" = 1),
    "c vs b" = c("score:armc" = 1, "score:armb" = -1)
  )
  lapply(contrasts, estimate_contrast, model = model)
}

# DeLong et al. (1988). `kernel` has a row for each event and a column for each non-event.
compute_kernel <- function(x) (1 + sign(outer(x[events == 1], x[events == 0], "-"))) / 2
estimate_auc <- function(kernel) {
  variance <- var(rowMeans(kernel)) / nrow(kernel) + var(colMeans(kernel)) / ncol(kernel)
  list(value = mean(kernel), standardError = sqrt(variance))
}

cohort <- list(risk = risk, gene = gene, age = age, arm = arm, events = events, years = years)
arm <- factor(letters[arm])
adjusted <- fit_logistic(events ~ age + score)
cat(to_json(list(
  cohort = cohort,
  auc = estimate_auc(compute_kernel(risk)),
  aucDifference = estimate_auc(compute_kernel(risk) - compute_kernel(gene)),
  oddsRatio = estimate_contrast(fit_logistic(events ~ score), c(score = 1)),
  adjustedOddsRatio = estimate_contrast(adjusted, c(score = 1)),
  adjustedP = anova(fit_logistic(events ~ age), adjusted, test = "LRT")[2, "Pr(>Chi)"],
  odds = estimate_treatment_effects(fit_logistic(events ~ score * arm)),
  hazard = estimate_treatment_effects(fit_cox(Surv(years, events) ~ score * arm))
)), "\n")
