"""Log-logistic and Weibull curves by maximum likelihood."""
