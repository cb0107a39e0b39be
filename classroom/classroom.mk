# Set any of these on the command line, as in `make grade SUBMISSIONS=~/Downloads/week-1`.
COURSE = course
SUBMISSIONS = submissions
SEED =
TIME_LIMIT =
REVEAL =

.PHONY: assignments grade

assignments: $(VENV_READY) ## Write your class's five handouts to course/handouts
	$(PYTHON) -m classroom assignments --course "$(COURSE)" $(if $(SEED),--seed="$(SEED)")

grade: $(VENV_READY) ## Grade the folder submissions/ into course/grades.csv and course/feedback
	$(PYTHON) -m classroom grade "$(SUBMISSIONS)" --course "$(COURSE)" \
		$(if $(TIME_LIMIT),--time-limit "$(TIME_LIMIT)") $(if $(filter yes,$(REVEAL)),--reveal)
