# Set any of these on the command line, as in `make grade SUBMISSIONS=~/Downloads/week-1.zip`.
# book/teaching.md explains them.
COURSE = course
SUBMISSIONS =
ASSIGNMENT =
ROSTER =
COLUMN =
LATE_PENALTY =
ROLLBACK =
SANDBOX =
SEED =
TIME_LIMIT =
REVEAL =

option = $(if $(2),--$(1)="$(2)")

.PHONY: assignments grade answers

assignments: $(VENV_READY) ## Write your class's five handouts to course/handouts
	$(PYTHON) -m classroom assignments --course "$(COURSE)" $(call option,seed,$(SEED))

grade: $(VENV_READY) ## Grade a folder or zip (SUBMISSIONS=...), and fill in a gradebook (ROSTER=...)
	@$(PYTHON) -m classroom grade $(if $(SUBMISSIONS),"$(SUBMISSIONS)") --course "$(COURSE)" \
		$(call option,assignment,$(ASSIGNMENT)) \
		$(call option,roster,$(ROSTER)) $(call option,column,$(COLUMN)) \
		$(call option,late-penalty,$(LATE_PENALTY)) $(call option,reveal,$(REVEAL)) \
		$(call option,time-limit,$(TIME_LIMIT)) $(if $(filter yes,$(ROLLBACK)),--rollback) \
		$(if $(filter no,$(SANDBOX)),--no-sandbox)

answers: $(VENV_READY) ## Write model answers to course/answers (REVEAL=1,2)
	$(PYTHON) -m classroom answers --course "$(COURSE)" $(call option,reveal,$(REVEAL))
