/* What a job prints about its SVM. */
#pragma once

#include "pairtile/svm.h"

const char *pt_svm_score_name(pt_svm_score score);

/* The table of scores, if there were folds, and then the model in a line. */
void pt_svm_report(const pt_svm *svm, pt_svm_score score);
