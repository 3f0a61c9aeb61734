# Reference coefficients of ridge regression, from glmnet on simulated studies.
#
#   Rscript tools/reference/ridge.R > libs/methods/ridge/src/test/reference.json
library(glmnet)
source("tools/reference/json.R")
set.seed(1)

# More genes than patients, and tied times.
study <- rep(1:2, c(21, 18))
n <- length(study)
risk <- rnorm(n)
x <- round(matrix(rnorm(n * 50), n) + outer(risk, rep(c(0.8, 0), c(10, 40))), 1)
years <- ceiling(4 * rexp(n, exp(risk + study - 2))) / 4
events <- rbinom(n, 1, plogis(risk + study - 1))
penalty <- 5

# glmnet divides the log likelihood by n, and rescales penalty factors to a mean of 1.
fit_glmnet <- function(x, y, factors, ...) {
  fit <- glmnet(x, y, alpha = 0, lambda = penalty / n * mean(factors) * 2^(8:0), standardize = FALSE,
    penalty.factor = factors, control = list(thresh = 1e-20, epsnr = 1e-14, mxitnr = 1000, maxit = 1e7), ...)
  as.numeric(fit$beta[1:50, 9])
}

cat(to_json(list(
  study = study, genes = lapply(1:50, function(gene) x[, gene]), years = years, events = events, penalty = penalty,
  cox = fit_glmnet(x, stratifySurv(survival::Surv(years, events), study), rep(1, 50), family = "cox", cox.ties = "breslow"),
  logistic = fit_glmnet(cbind(x, study), events, c(rep(1, 50), 0), family = "binomial")
)), "\n")
