# Example values for the Zero to JupyterHub Helm chart. NOT RUN: they have not been tried on a cluster.
# Replace everything in capitals. docs/hub.md explains the sizes.

hub:
  config:
    JupyterHub:
      authenticator_class: github # The chart's default lets anybody in, with any password.
      cookie_max_age_days: 1
    GitHubOAuthenticator:
      client_id: CLIENT_ID # Give client_secret in a second values file, which you do not commit.
      oauth_callback_url: https://HUB_HOST/hub/oauth_callback
    Authenticator:
      allow_existing_users: false
      allowed_users:
        - GITHUB_NAME

proxy:
  https:
    enabled: true
    hosts:
      - HUB_HOST
    letsencrypt:
      contactEmail: YOUR_EMAIL

singleuser:
  image: # Built from hub/Dockerfile.
    name: YOUR_REGISTRY/agent-course
    tag: YOUR_TAG
  cmd: [python, /opt/agent-course/hub/student_server.py]
  memory: # A node of 64 GB holds 56 students. Your cloud may attach fewer disks than that to one node.
    guarantee: 1G
    limit: 3G
  cpu:
    guarantee: 0.1
    limit: 2
  storage: # Every enrolled student has a disk, whether online or not.
    capacity: 1Gi
  # The chart blocks private addresses, where a school's model server would be. Let students reach yours:
  # networkPolicy:
  #   egress: [{to: [{ipBlock: {cidr: ENGINE_IP/32}}], ports: [{port: 11435}]}]
  # For one local model, run `agent-course serve --ip 0.0.0.0` somewhere that the pods may reach. A student's own pod is
  # too small to run one. In the values file that you do not commit, give the address that it prints:
  # extraEnv: {COURSE_ENGINE_URL: "http://TOKEN@ENGINE_HOST:11435"}
  # Students can read whatever you add under extraEnv or extraFiles, even if it comes from a Kubernetes Secret.

cull: # Stop a server after an idle hour. The student's files stay.
  enabled: true
  timeout: 3600
