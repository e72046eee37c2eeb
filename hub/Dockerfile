# An example student image for hub/values.yaml. NOT RUN: it has not been built.
# From the course's folder: docker build -f hub/Dockerfile -t YOUR_REGISTRY/agent-course:YOUR_TAG .
FROM python:3.11-slim

# Named one by one, so that your .env stays out of the image.
WORKDIR /opt/agent-course
COPY pyproject.toml hatch_build.py requirements.txt README.md LICENSE .env.example .gitignore start.py colab.py ./
COPY .devcontainer .devcontainer
COPY agent_course agent_course
COPY helpers helpers
COPY tool_runtime tool_runtime
COPY notebooks notebooks
COPY data data
COPY docs docs
COPY hub/student_server.py hub/
# A student's server must have the same major version as the chart's hub, which is older than the course's pin.
ARG JUPYTERHUB=5.5.0
RUN pip install --no-cache-dir --constraint requirements.txt . && pip install --no-cache-dir "jupyterhub==$JUPYTERHUB"
RUN useradd --create-home --uid 1000 jovyan

# The chart mounts each student's disk here, and runs as this user.
USER 1000
WORKDIR /home/jovyan
