# Reference values for the meta-signature, from glm and survival on simulated studies.
#
#   Rscript tools/reference/classifier.R > libs/methods/classifier/src/test/reference.json
library(survival)
source("tools/reference/json.R")
set.seed(1)

# Three studies with unequal proportions of poor outcomes. Half the genes are mostly near zero,
# like poe.
study <- rep(1:3, c(31, 40, 25))
n <- length(study)
risk <- rnorm(n)
x <- sapply(1:12, function(gene) rnorm(n) + risk * c(1, -0.6, 0.3, 0)[(gene - 1) %% 4 + 1])
x[, 7:12] <- tanh((x[, 7:12] / 2)^3)
x <- round(x, 3)
death <- rexp(n, c(0.12, 0.04, 0.08)[study] * exp(0.9 * risk))
censoring_time <- runif(n, 1, 12)
years <- round(pmin(death, censoring_time), 1) + 0.1
events <- as.numeric(death <= censoring_time)
poor <- ifelse(events == 1, 1, ifelse(years >= 3, 0, NA))
node <- rbinom(n, 1, plogis(risk / 2))
classified <- which(!is.na(poor))
glm_control <- glm.control(epsilon = 1e-14, maxit = 100)

fit_genes <- function(included, intercepts) {
  null <- glm.fit(intercepts[included, , drop = FALSE], poor[included], family = binomial(), control = glm_control)
  apply(x, 2, function(gene) {
    fit <- glm.fit(cbind(gene, intercepts)[included, ], poor[included], family = binomial(), control = glm_control)
    c(slope = fit$coefficients[[1]], statistic = null$deviance - fit$deviance)
  })
}

fit_classifier <- function(intercepts, size = 5) {
  full_fit <- fit_genes(classified, intercepts)
  folds <- lapply(1:n, function(i) fit_genes(setdiff(classified, i), intercepts))
  rankings <- lapply(folds, function(fold) order(-fold["statistic", ]))
  indices <- sapply(1:n, function(i) sum((folds[[i]]["slope", ] * x[i, ])[rankings[[i]][1:size]]))
  significant <- sapply(folds[classified], function(fold) pchisq(fold["statistic", ], 1, lower.tail = FALSE) < 0.001)
  list(
    slopes = full_fit["slope", ], statistics = full_fit["statistic", ],
    pValues = pchisq(full_fit["statistic", ], 1, lower.tail = FALSE),
    rankings = lapply(rankings, function(ranking) ranking - 1), indices = indices,
    significantFolds = rowSums(significant)
  )
}

compute_wald_ratio <- function(formula) {
  fit <- coef(summary(glm(formula, family = binomial, control = glm_control)))[2, ]
  half_width <- qnorm(0.975) * fit[[2]]
  list(ratio = exp(fit[[1]]), lower = exp(fit[[1]] - half_width), upper = exp(fit[[1]] + half_width), pValue = fit[[4]])
}

by_study <- fit_classifier(model.matrix(~ 0 + factor(study)))
cuts <- tapply(by_study$indices[classified], study[classified], quantile, 0.6)
high <- as.numeric(by_study$indices > cuts[study])
outcome <- Surv(years, events)
fit_cox_at_zero <- function(z, included = TRUE) {
  coxph(outcome ~ z + strata(study), subset = rep(included, length.out = n), ties = "breslow", iter.max = 0)
}
yes_no <- study == 3

# One Newton step from zero, with a penalty of 20.
detail <- coxph.detail(fit_cox_at_zero(x))
ridge <- solve(apply(detail$imat, 1:2, sum) + diag(20, 12), colSums(detail$score))

cat(to_json(list(
  study = study, genes = lapply(1:12, function(gene) x[, gene]), years = years, events = events, node = node,
  byStudy = by_study, common = fit_classifier(matrix(1, n)),
  groups = list(
    high = high,
    oddsRatio = compute_wald_ratio(poor ~ high),
    adjusted = compute_wald_ratio(poor ~ high + interaction(study, node)),
    nodeAdjusted = compute_wald_ratio(poor ~ node + interaction(study, high)),
    logRank = survdiff(outcome ~ high)$chisq,
    nodePositiveLogRank = survdiff(outcome ~ high, subset = node == 1)$chisq,
    highCurve = survfit(outcome ~ 1, subset = high == 1)$surv
  ),
  cox = list(
    all = apply(x, 2, function(gene) fit_cox_at_zero(gene)$score),
    withoutFirst = apply(x, 2, function(gene) fit_cox_at_zero(gene, study != 1)$score),
    yesNo = apply(x[yes_no, ], 2, function(gene) sum(yes_no) * cor(gene, events[yes_no])^2),
    ridge = ridge
  )
)), "\n")
