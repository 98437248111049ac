ssmkit_add_files(SSMBuilder "*")

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT SSMBuilder.py)
endif()
