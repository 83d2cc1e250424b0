variables:
  EXERCISE:
    value: ""
    description: "<< text('ask_exercise') >>"
  DEADLINE:
    value: ""
    description: "<< text('ask_deadline') >>"
  LATE_PENALTY:
    value: ""
    description: "<< text('ask_late_penalty') >>"

default:
  image: python:3.12
  before_script:
    - pip install .grader/*.whl -r requirements.txt

verify:
  timeout: 30 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "push"
  script:
    - grader verify --lang << lang >>

grade:
  timeout: 30 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "web" || $CI_PIPELINE_SOURCE == "schedule"
  variables:
    VISIBILITY: $CI_PROJECT_VISIBILITY
    SERVER_URL: $CI_SERVER_URL
  script:
    - sh .grader/grade.sh
  artifacts:
    when: always
    expire_in: 30 days
    paths:
      - results/
    reports:
      junit: results/junit.xml

# << text("about_site") >>
pages:
  timeout: 30 minutes
  rules:
    - if: $SITE_EXERCISES && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
  script:
    - sh .grader/site.sh
  artifacts:
    expire_in: 1 day
    paths:
      - public/
